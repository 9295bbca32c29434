import http.client
import json
import re
import socket
from contextlib import ExitStack, contextmanager
from urllib.parse import quote

from programs import SUBJECT, WORDCOUNT, eventually, refusal, running


@contextmanager
def dashboard(*flags, scenario="slow"):
    with running(SUBJECT, scenario, "--ui", "0", *flags) as process:
        port, token = re.search(r":(\d+)/(?:\?token=(\w+))?", process.stderr.readline()).groups()

        def ask(path, method="GET", body=None, **headers):
            connection = http.client.HTTPConnection("127.0.0.1", int(port))
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            return response.status, response.read().decode()

        yield ask, int(port), token


def topology_of(ask):
    return eventually(
        lambda: [one for one in json.loads(ask("/api/v1/topology/summary")[1])["topologies"] if one["workersTotal"]]
    )[0]


def test_storm_uis_paths_and_fields():
    with dashboard() as (ask, _, _):
        path = "/api/v1/topology/" + topology_of(ask)["id"]
        assert json.loads(ask("/api/v1/cluster/summary")[1])["slotsUsed"] == 2
        assert [bolt["boltId"] for bolt in json.loads(ask(path)[1])["bolts"]] == [
            "audit",
            "count",
            "parse",
            "store",
        ]
        assert len(json.loads(ask(path + "/component/count")[1])["executorStats"]) == 4
        assert ask(path + "/deactivate")[0] == ask("/api/v1/topology/nothing")[0] == 404
        assert topology_of(ask)["status"] == "ACTIVE"
        assert ask(path + "/rebalance/0", "POST", '{"rebalanceOptions": {"numWorkers": "x"}}')[0] == 400
        assert ask(path + "/deactivate", "POST")[0] == 200
        assert topology_of(ask)["status"] == "INACTIVE"


def assert_types(entry, **types):
    """Each keyword is a type's name, or "decimals" for a number as a string, with the fields that have it."""
    for kind, names in types.items():
        for name in names.split():
            assert type(entry[name]).__name__ == ("str" if kind == "decimals" else kind), name
            assert kind != "decimals" or re.fullmatch(r"\d+\.\d{3}", entry[name]), name


def test_fields_have_the_types_that_storm_ui_gives_them():
    counts, bolt_times = "emitted transferred acked failed", "executeLatency processLatency capacity"
    with dashboard() as (ask, _, _):

        def get(path):
            return json.loads(ask("/api/v1/" + path)[1])

        path = "topology/" + topology_of(ask)["encodedId"]
        assert_types(get("supervisor/summary")["supervisors"][0], str="id host version", int="slotsFree")
        eventually(lambda: float(get(path)["topologyStats"][0]["completeLatency"]) > 0)
        page = get(path)
        assert_types(page, str="encodedId window windowHint stormVersion", int="replicationCount", bool="debug")
        assert re.fullmatch(r"((\d+m )?\d+s)?", page["uptime"])
        assert_types(page["topologyStats"][0], str="window windowPretty", int=counts, decimals="completeLatency")
        assert_types(page["spouts"][0], str="encodedSpoutId errorHost", int=counts, decimals="completeLatency")
        assert_types(page["bolts"][0], str="encodedBoltId lastError", int="executed tasks", decimals=bolt_times)
        assert sum(worker["componentNumTasks"].get("count", 0) for worker in page["workers"]) == 4

        spout, bolt = (get(f"{path}/component/{name}") for name in [page["spouts"][0]["encodedSpoutId"], "count"])
        assert_types(spout["spoutSummary"][0], str="window windowPretty", int=counts, float="completeLatency")
        assert_types(bolt["boltStats"][0], str="window windowPretty", int=counts, decimals=bolt_times)
        for component, times in [(spout, "completeLatency"), (bolt, bolt_times)]:
            assert_types(component, str="encodedId encodedTopologyId window windowHint")
            assert_types(component["executorStats"][0], str="host", int="port " + counts, decimals=times)
        assert {one["port"] for one in bolt["executorStats"]} == {worker["port"] for worker in page["workers"]}
        assert all(one["encodedId"] == quote(one["id"]) for one in bolt["executorStats"])


def test_an_error_has_its_place_and_time():
    with dashboard(scenario="markup") as (ask, _, _):
        path = "/api/v1/topology/" + topology_of(ask)["encodedId"]
        [bolt] = eventually(lambda: [one for one in json.loads(ask(path)[1])["bolts"] if one["lastError"]])
        for error in [bolt, *json.loads(ask(f"{path}/component/{bolt['encodedBoltId']}")[1])["componentErrors"]]:
            assert_types(error, str="errorHost", int="errorPort errorTime errorLapsedSecs")


def test_foreign_oversized_and_silent_requests():
    with dashboard() as (ask, port, _), socket.create_connection(("127.0.0.1", port)):
        kill = f"/api/v1/topology/{topology_of(ask)['id']}/kill/0"
        assert (
            ask("/", Host="elsewhere.example")[0] == ask(kill, "POST", Origin="http://elsewhere.example")[0] == 403
        )
        assert ask("/", Host="LOCALHOST")[0] == 200
        assert ask(kill, "POST", "x" * 100_000)[0] == 413
        assert ask("/", Long="x" * 100_000)[0] == 400
        assert topology_of(ask)["status"] == "ACTIVE"
        assert "Address already in use" in refusal(WORDCOUNT, "--ui", port)


def begin_request(port):
    """Connects and sends a request without the empty line that would end it."""
    client = socket.create_connection(("127.0.0.1", port))
    client.sendall(b"GET / HTTP/1.1\r\nHost: localhost\r\n")
    return client


def finish_request(client):
    """Returns the status of the answer, or None if the server has hung up."""
    try:
        client.sendall(b"\r\n")
        with http.client.HTTPResponse(client) as response:
            response.begin()
            return response.status
    except ConnectionError:
        return None


def test_many_slow_clients_do_not_keep_another_waiting():
    with dashboard() as (ask, port, _):

        def overtakes_slow_clients():
            with ExitStack() as stack:
                slow_clients = [stack.enter_context(begin_request(port)) for _ in range(200)]
                assert ask("/")[0] == 200
                # A server that had waited for the slow clients would have given up on them by now.
                return all(finish_request(client) == 200 for client in slow_clients)

        # On a busy machine the slow clients may run out of time anyway, so the test can try again.
        eventually(overtakes_slow_clients)


def test_the_oldest_slow_client_makes_room_when_connections_run_out():
    with dashboard() as (ask, port, _), ExitStack() as stack:
        slow_clients = [stack.enter_context(begin_request(port)) for _ in range(300)]
        assert ask("/")[0] == 200
        assert finish_request(slow_clients[0]) != 200


def test_paths_queries_and_forms_are_decoded():
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    with dashboard() as (ask, _, _):
        assert "a+b c" in ask("/api/v1/topology/a+b%20c")[1]
        assert "a b+c" in ask("/api/teacup/topology?id=a+b%2Bc")[1]
        assert "a b+c" in ask("/api/teacup/step", "POST", "count=a+b%2Bc", **form)[1]
        assert ask("/%zz")[0] == 400
        assert ask("/" + "x" * 8000)[0] == 404
        assert ask("/" + "x" * 9000)[0] == 414
        # Unless it is told otherwise, curl declares JSON to be a form.
        rebalance = f"/api/v1/topology/{topology_of(ask)['id']}/rebalance/0"
        assert ask(rebalance, "POST", '{"rebalanceOptions": {"numWorkers": 1}, "note": "5%"}', **form)[0] == 200


def test_beyond_loopback_it_demands_its_token():
    with dashboard("--ui-host", "0.0.0.0") as (ask, _, token):
        assert ask("/")[0] == ask("/metrics?token=wrong")[0] == 401
        assert ask(f"/?token={token}")[0] == ask("/metrics", Authorization=f"Bearer {token}")[0] == 200
