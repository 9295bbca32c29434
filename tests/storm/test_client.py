"""What the client sends to Nimbus, what it refuses first, and how it connects."""

import json
import random
import re
import shutil
import ssl
import struct
import zipfile
from contextlib import ExitStack, contextmanager

import pytest
from flux import SHELL_SPOUT, made, write_flux
from programs import ROOT, SUBJECT, TEACUP, output, refusal, run
from relay import Call, listening, nimbus_summary, relay, sized, with_nimbuses

JAVA, TLS = ROOT / "build/java", ROOT / "build/storm/tls"
CLIENT = "nimbus.thrift.tls.client."
SOUND = ["invalid", "none"]  # The topology "invalid", with none of its mistakes.


def flags(settings):
    settings = {"storm.nimbus.retry.interval.millis": 0} | settings
    return [part for key, value in settings.items() for part in ["-c", f"{key}={json.dumps(value, default=str)}"]]


def validate(settings):
    return run(SUBJECT, *SOUND, *flags(settings), "--submit", "--validate")


def flux_file(path, name="flux", config=None, **own_config):
    spout = made(SHELL_SPOUT, ["/bin/true"], ["line"])
    spout["configMethods"] = [{"name": "addComponentConfig", "args": entry} for entry in own_config.items()]
    described = json.loads(write_flux(path, {"lines": spout}, config=config).read_text())
    path.write_text(json.dumps(described | {"name": name}, ensure_ascii=False))
    return path


@contextmanager
def recording(nimbus):
    """Gives an address, and the submissions made there. It refuses them, and takes uploads itself."""
    submissions = []

    def answer(_, call, ask):
        if call.name == "submitTopologyWithOpts":
            submissions.append(call)
            return call.failure()
        return call.reply() if call.name == "uploadChunk" else ask()

    with relay(nimbus, answer) as port:
        yield f"127.0.0.1:{port}", submissions


# What Storm's own code says.


def generated_values():
    chance = random.Random(1)
    scalars = [None, True, 0, 1, -1, 7, 0.5, 2.0, -0.5, 1.5, 2**31 - 1, 2**31, -(2**31) - 1, 1e20, "", "S1", "+3"]
    names = ["class", "parallelism.hint", "arguments", "filter", "maxNodeCoLocationCnt", "incompatibleComponents"]

    def entries():
        inner = [*scalars, "a", "a", 2, {}, {"class": "a"}, {"class": 1}, ["a"], [1]]
        return {name: chance.choice(inner) for name in chance.sample(names, chance.choice([1, 1, 2]))}

    plugins = [[{"class": "a"} | entries()] for _ in range(50)]
    constraints = [
        {"bolt": {name: given}} for name in names[-2:] for given in [*scalars[:8], "+3", "a", [1], ["a"]]
    ]
    holders = [shape for item in [None, "a", 1, ["a"], [None], {}] for shape in ([item], {"a": item})]
    return [*scalars, [], {}, *holders, *plugins, *constraints, *([entries()] for _ in range(15))]


def generated_names():
    chance = random.Random(1)
    others = "é名ж٣\u0301\u094d\u203f\u200dⅧⒶ²€😀\u00a0–"
    return ["c++ count (v2)", *(f"a{letter}" for letter in [*map(chr, range(32, 127, 2)), *"_-\t\n", *others])] + [
        "a" + chr(chance.randrange(0xA1, 0x590)) for _ in range(20)
    ]


@pytest.fixture(scope="module")
def verdicts():
    """Storm's keys; each value with the keys that may not have it; each name with whether Storm takes it."""
    values, names = generated_values(), generated_names()
    questions = [json.dumps({"value": value}) for value in values] + [json.dumps({"name": name}) for name in names]
    java = ["java", "-cp", f"{JAVA}/classes:{JAVA}/lib/*"]
    said = output(*java, "ConfigJudge", input="\n".join(questions))
    keys, *answers = map(json.loads, re.findall(r"^verdict (.*)", said, re.M))
    return (
        keys,
        list(zip(values, answers[: len(values)], strict=True)),
        list(zip(names, answers[len(values) :], strict=True)),
    )


# Which config is sent.


def test_of_a_file_only_the_topologys_and_the_applications_keys_are_sent(nimbus, verdicts, tmp_path):
    storms = dict.fromkeys((key for key in verdicts[0] if not key.startswith("topology.")), None)
    storms |= {key: "hunter2" for key in storms if "password" in key}
    own = [
        "client.id",
        "task.mode",
        "worker.pool",
        "ui.theme",
        "ui.hostile",
        "scheduler.mode",
        "stormy",
        "logs.dir",
    ]
    kept = dict.fromkeys(own, "x") | {"topology.priority": 3, "teacup.queue.kib": 64}
    (tmp_path / "storm.yaml").write_text(json.dumps(storms | kept))
    given = {"worker.heap.memory.mb": 256, CLIENT + "keystore.password": "hunter2", "nimbus.thrift.tls.port": 1}
    with recording(nimbus) as (address, submissions):
        run(SUBJECT, *SOUND, "--config", tmp_path / "storm.yaml", *flags(given), "--submit", address)
    [submission] = submissions
    sent = submission.submitted_config()
    assert b"hunter2" not in submission.arguments and kept.items() <= sent.items()
    assert re.fullmatch(r"\d+:\d+", sent.pop("storm.zookeeper.topology.auth.payload"))
    assert {key: sent[key] for key in sent.keys() & storms.keys()} == {
        "storm.zookeeper.topology.auth.scheme": "digest",
        "storm.nimbus.retry.interval.millis": 0,
        "worker.heap.memory.mb": 256,
    }


def test_tls_passwords_are_not_sent_from_code_or_a_component(nimbus, tmp_path):
    login = {"storm.zookeeper.topology.auth.payload": "me:mine"}
    config = login | {CLIENT + "keystore.password": "hunter2", "flux.secrets": ["hunter2"]}
    file = flux_file(tmp_path / "flux.yaml", config=config, **{CLIENT + "truststore.password": "hunter2"})
    with recording(nimbus) as (address, submissions):
        run(TEACUP, "run", file, "--submit", address)
    [submission] = submissions
    assert b"hunter2" not in submission.arguments and login.items() <= submission.submitted_config().items()


def test_the_clusters_java_options_and_kryo_classes_are_not_overridden(nimbus):
    with recording(nimbus) as (address, submissions):
        run(SUBJECT, *SOUND, "--submit", address)
    sent = submissions[0].submitted_config()
    assert sent.get("topology.worker.childopts") is None
    assert "topology.kryo.register" not in sent  # Nimbus adds those of the components to its own.


# What is refused first.


def test_settings_are_refused_as_storm_refuses_them(verdicts):
    keys = [key for key in verdicts[0] if key.startswith("topology.")]

    def refused(value, *mode):
        problems = run(SUBJECT, *SOUND, *flags(dict.fromkeys(keys, value)), *mode, "--validate").stderr
        return set(re.findall(r'config key "(.*?)" must be', problems))

    assert len(keys) > 120
    for value, storms in verdicts[1]:
        assert refused(value, "--submit") == set(storms) | refused(value), value


def test_names_are_refused_as_storm_refuses_them(verdicts, tmp_path):
    for name, taken in [*verdicts[2], ("a" * 220, True), ("é" * 125, False)]:
        result = run(TEACUP, "run", flux_file(tmp_path / "flux.yaml", name), "--submit", "--validate")
        assert (result.returncode == 0, "the topology name" in result.stderr) == (taken, not taken), (name, result)


def test_a_local_run_takes_what_only_storm_refuses(tmp_path):
    config = {"topology.stats.sample.rate": -1, "storm.doAsUser": "me", "nimbus.thrift.client.use.tls": 1}
    output(TEACUP, "run", flux_file(tmp_path / "flux.yaml", "c++ count (v2)", config), "--validate")


def test_storms_own_defaults_are_valid(tmp_path):
    defaults = zipfile.ZipFile(next((JAVA / "lib").glob("storm-client-*.jar"))).extract("defaults.yaml", tmp_path)
    output(SUBJECT, *SOUND, "--config", defaults, "--submit", "--validate")


def test_a_components_settings_are_checked_where_storm_reads_them(tmp_path):
    for key, refused in [("kryo.decorators", True), ("component.cpu.pcore.percent", True), ("priority", False)]:
        file = flux_file(tmp_path / "flux.yaml", **{f"topology.{key}": "much"})
        result = run(TEACUP, "run", file, "--submit", "--validate")
        assert (result.returncode != 0, f'"lines": config key "topology.{key}"' in result.stderr) == (refused,) * 2


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("storm.thrift.transport", "org.apache.storm.security.auth.kerberos.KerberosSaslTransportPlugin"),
        ("nimbus.thrift.transport", "org.apache.storm.security.auth.digest.DigestSaslTransportPlugin"),
        ("topology.auto-credentials", ["org.apache.storm.security.auth.kerberos.AutoTGT"]),
        ("java.security.auth.login.config", "jaas.conf"),
        ("storm.doAsUser", "somebody"),
        ("nimbus.thrift.tls.transport", "com.example.MyTlsTransportPlugin"),
        ("nimbus.thrift.client.use.tls", "true"),
        (CLIENT + "truststore.path", None),
        (CLIENT + "keystore.path", None),
        (CLIENT + "keystore.password", 271828),
    ],
)
def test_security_that_cannot_be_given_is_refused(key, value):
    tls = {"nimbus.thrift.client.use.tls": True, CLIENT + "truststore.path": "a", CLIENT + "keystore.path": "b"}
    assert validate(tls).returncode == 0
    result = validate(tls | {key: value})
    assert result.returncode == 1 and key in result.stderr and "271828" not in result.stderr


def test_the_clusters_limits_are_checked_before_an_upload(nimbus):
    limits = {
        "nimbus.slots.perTopology": 2,
        "nimbus.executors.perTopology": 1,
        "topology.worker.max.heap.size.mb": 9,
    }

    def answer(_, call, ask):
        if call.name == "getNimbusConf":
            return call.reply(b"\x0b\0\0" + sized(json.dumps(limits).encode()))
        return ask() if call.name.startswith("get") else call.failure()

    asked = {"topology.workers": 3, "topology.component.resources.onheap.memory.mb": 10}
    with relay(nimbus, answer) as port:
        problems = run(SUBJECT, *SOUND, *flags(asked), "--submit", f"127.0.0.1:{port}").stderr
    assert all(key in problems for key in limits), problems


@pytest.mark.parametrize(
    ("version", "settings", "words"),
    [
        ("1.2.4", {"teacup.storm.java.version": 17}, "needs version 2 or later"),
        ("2.7.1", {}, "set teacup.storm.java.version"),
        ("2.7.1", {"teacup.storm.java.version": 11}, "teacup.storm.java.version"),
        ("2.7.1", {"teacup.storm.java.version": 17}, "its log has the cause"),
        ("2.10.0", {}, "its log has the cause"),
    ],
)
def test_an_upload_begins_only_if_the_workers_can_load_the_bridge(nimbus, version, settings, words):
    def answer(port, call, ask):
        if call.name == "getClusterInfo":
            return with_nimbuses(ask(), [nimbus_summary(port, True, version=version)])
        return ask() if call.name.startswith("get") else call.failure()

    with relay(nimbus, answer) as port:
        assert words in run(SUBJECT, *SOUND, *flags(settings), "--submit", f"127.0.0.1:{port}").stderr


def test_the_nimbus_of_jstorm_is_named(nimbus):
    # Its summary has a struct for Nimbus, a list of supervisors and a list of topologies.
    summary = b"\x0c\0\0" + b"\x0c\0\1\0" + b"\x0f\0\2\x0c\0\0\0\0" + b"\x0f\0\3\x0c\0\0\0\0" + b"\0"
    with relay(nimbus, lambda _, call, ask: call.reply(summary)) as port:
        assert "JStorm" in refusal(SUBJECT, *SOUND, *flags({}), "--submit", f"127.0.0.1:{port}")


def test_a_secret_that_flux_has_put_into_no_setting_is_not_sent(nimbus, tmp_path):
    (tmp_path / "filter").write_text("db.password=hunter2\nchild.password=swordfish\n")
    spout = made(SHELL_SPOUT, ["/bin/true", "${child.password}"], ["line"])
    file = write_flux(tmp_path / "flux.yaml", {"lines": spout}, config={"db.login": "me/${db.password}"})
    with recording(nimbus) as (address, submissions):
        run(TEACUP, "run", file, "--filter", tmp_path / "filter", "--submit", address)
    assert submissions[0].submitted_config()["flux.secrets"] == ["hunter2"]


# TLS.


def tls_setting(key):
    return re.search(rf"^{key}: (.*)", (TLS / "client.yaml").read_text(), re.M)[1]


def over_tls(*command, address=None, **settings):
    """Each keyword is the end of a key of the client's, with _ for the dot."""
    # A client that fell back to plain text would fail there, and would not try Storm's default port.
    port = {"nimbus.thrift.port": int(tls_setting("nimbus.thrift.tls.port"))}
    given = flags(port | {CLIENT + key.replace("_", "."): value for key, value in settings.items()})
    return [SUBJECT, *command, "--config", TLS / "client.yaml", *given, "--submit", *([address] if address else [])]


def certify(folder, name, *options):
    key, certificate = folder / f"{name}.key", folder / f"{name}.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -config /dev/null".split()
    output(*request, "-subj", f"/CN={name}", "-keyout", key, "-out", certificate, *options)
    return certificate, key


def test_every_form_of_store_reaches_nimbus(tmp_path):
    pem = {"truststore_path": TLS / "authority.pem", "keystore_path": None}
    (tmp_path / "both.pem").write_text((TLS / "client.key").read_text() + (TLS / "client.pem").read_text())
    locked = ["-aes128", "-passout", "pass:" + tls_setting(CLIENT + "keystore.password")]
    output("openssl", "pkey", "-in", TLS / "client.key", *locked, "-out", tmp_path / "locked.key")
    for settings in [
        {},
        pem | {"key_path": TLS / "client.key", "cert_path": TLS / "client.pem"},
        pem | {"key_path": tmp_path / "locked.key", "cert_path": TLS / "client.pem"},
        pem | {"keystore_path": tmp_path / "both.pem"},
        {"truststore_path": TLS / "nimbus.pem"},
        {"truststore_path": shutil.copy(TLS / "trust.p12", tmp_path / "misnamed.jks")},
    ]:
        assert output(*over_tls("--list", **settings)).startswith("name ")


def test_a_nimbus_that_is_not_trusted_or_has_another_name_is_refused(tmp_path, nimbus):
    stranger, _ = certify(tmp_path, "stranger")
    assert "its certificate is not trusted" in refusal(*over_tls("--list", truststore_path=stranger))
    other_name = "localhost:" + tls_setting("nimbus.thrift.tls.port")
    assert 'is not for the host "localhost"' in refusal(*over_tls("--list", address=other_name))
    assert "Nimbus at " + nimbus in refusal(*over_tls("--list", address=nimbus))


def test_a_faulty_store_is_named_without_its_settings(tmp_path):
    (tmp_path / "hunter2.jks").write_bytes(b"\xfe\xed\xfe\xed\0\0\0\2")
    (tmp_path / "hunter2.txt").write_text("no store")
    _, other_key = certify(tmp_path, "hunter2")
    for settings, cause in [
        ({"truststore_path": tmp_path / "hunter2.jks"}, "truststore.path is in Java's.*keytool -importkeystore"),
        ({"truststore_path": tmp_path / "hunter2.txt"}, "truststore.path is neither PKCS12 nor PEM"),
        ({"truststore_path": tmp_path / "hunter2"}, "truststore.path cannot be read: No such file"),
        ({"truststore_path": other_key}, "truststore.path has no certificate"),
        ({"keystore_password": "hunter2"}, "keystore.path does not open with .*keystore.password"),
        ({"keystore_path": TLS / "trust.p12"}, "keystore.path has no private key"),
        ({"key_path": other_key, "cert_path": TLS / "client.pem"}, "key.path has a key that is not that of"),
        ({"keystore_path": None}, "TLS needs a client certificate"),
    ]:
        error = refusal(*over_tls("--list", **settings))
        assert re.search(cause, error) and "hunter2" not in error, error


def tls_server(certificate, key, serve, demands_certificate=False):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    if demands_certificate:
        context.verify_mode = ssl.CERT_REQUIRED
        context.load_verify_locations(certificate)

    def handle(client):
        with context.wrap_socket(client, server_side=True) as secured:
            serve(secured)

    return listening(handle)


def test_a_server_that_refuses_the_client_says_why(tmp_path):
    certificate, key = certify(tmp_path, "named", "-addext", "subjectAltName=DNS:localhost")
    with tls_server(certificate, key, lambda _: None, demands_certificate=True) as port:
        for host, required, cause in [
            ("localhost", False, "it asks for a client certificate"),
            ("localhost", True, "it may not trust the client certificate"),
            ("127.0.0.1", True, 'is not for the host "127.0.0.1"'),
        ]:
            settings = {"truststore_path": certificate, "auth_required": required}
            assert cause in refusal(*over_tls("--list", address=f"{host}:{port}", **settings))


def standby(answers):
    """A Nimbus behind TLS, which answers calls with these fields, and hangs up at any other."""

    def serve(client):
        while (message := client.recv(1 << 14)) and (call := Call(message)).name in answers:
            client.sendall(call.reply(answers[call.name]))

    return tls_server(TLS / "nimbus.pem", TLS / "nimbus.key", serve)


def cluster_of(*summaries):
    return b"\x0c\0\0\x0f\0\4\x0c" + struct.pack(">i", len(summaries)) + b"".join(summaries) + b"\0"


def test_a_standby_leads_to_the_leaders_tls_port(nimbus):
    leader = nimbus_summary(int(nimbus.split(":")[1]), True, int(tls_setting("nimbus.thrift.tls.port")))
    answers = {"getClusterInfo": cluster_of(leader, nimbus_summary(0, False)), "getLeader": b"\x0c\0\0" + leader}
    with standby(answers) as port:
        assert "does not exist on cluster" in refusal(*over_tls("--activate", "no", address=f"127.0.0.1:{port}"))


def test_a_peer_that_hangs_up_during_an_upload_raises_no_signal():
    answers = {"getClusterInfo": cluster_of(nimbus_summary(0, True))}
    answers |= dict.fromkeys(["getNimbusConf", "beginFileUpload"], b"\x0b\0\0\0\0\0\2{}")
    with standby(answers) as port:
        result = run(*over_tls(*SOUND, address=f"127.0.0.1:{port}"))
    assert result.returncode == 1 and "was lost" in result.stderr, result


# The leader.


def test_over_tls_a_submit_outwaits_replication_and_a_bad_hot_deploy_kills_nothing(storm):
    # Nimbus holds it for a second more than this wait.
    slow = {"topology.min.replication.count": 2, "topology.max.replication.wait.time.sec": 3}
    first = output(*over_tls(*SOUND, *flags(slow | {"storm.thrift.socket.timeout.ms": 3000})))
    bad = {"topology.hot.deploy.enable": True, "topology.stats.sample.rate": -1, "topology.message.timeout.secs": 1}
    assert "on Apache Storm, but is -1" in refusal(*over_tls(*SOUND, *flags(bad)))
    assert first.strip() in storm("--list")


def test_a_lone_nimbus_is_waited_for_until_it_leads(nimbus):
    looks = []

    def answer(port, call, ask):
        if call.name != "getClusterInfo":
            return call.reply() if len(looks) > 8 else call.failure()
        looks.append(call)
        return call.failure() if len(looks) < 4 else with_nimbuses(ask(), [nimbus_summary(port, len(looks) > 8)])

    with relay(nimbus, answer) as port:
        activate = [SUBJECT, "--activate", "any", "--submit", f"127.0.0.1:{port}"]
        assert "no Nimbus leads" in refusal(*activate, *flags({"teacup.storm.leader.wait.secs": 0}))
        output(*activate, *flags({}))


def test_another_thrift_service_is_not_waited_for(nimbus):
    with relay(nimbus, lambda _, call, __: call.failure(kind=1)) as port:  # It knows no such method.
        waiting = flags({"teacup.storm.leader.wait.secs": 1})
        assert "does not answer as Nimbus" in refusal(SUBJECT, "--list", *waiting, "--submit", f"127.0.0.1:{port}")


@pytest.mark.parametrize("last_call", ["finishFileUpload", "submitTopologyWithOpts"])
def test_a_new_leader_gets_the_jar_and_the_submission(nimbus, last_call):
    """The first Nimbus loses the lead as it gets `last_call`."""
    ports, calls = [], []

    def answer(port, call, ask):
        calls.append((ports.index(port), call.name))
        leader = ports[(0, last_call) in calls]
        if call.name == "getClusterInfo":
            return with_nimbuses(ask(), [nimbus_summary(one, one == leader) for one in ports])
        if call.name == "getLeader":
            return call.reply(b"\x0c\0\0" + nimbus_summary(leader, True))
        if call.name == "submitTopologyWithOpts":  # The leader's answer ends the test before a worker starts.
            return call.reply(b"\x0c\0\2\x0b\0\1\0\0\0\4seen\0") if port == leader else call.failure()
        return call.reply() if call.name == "uploadChunk" else ask()

    with ExitStack() as stack:
        ports += [stack.enter_context(relay(nimbus, answer)) for _ in range(2)]
        result = run(SUBJECT, *SOUND, *flags({}), "--submit", f"127.0.0.1:{ports[0]}")
    assert "refuses the topology: seen" in result.stderr
    assert [name for at, name in calls if at == 1 and re.match("begin|submit", name)] == [
        "beginFileUpload",
        "submitTopologyWithOpts",
    ]
