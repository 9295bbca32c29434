import http.client
import json
import re
import socket
from contextlib import contextmanager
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
        assert ask(kill, "POST", "x" * 100_000)[0] == 413
        assert ask("/", Long="x" * 100_000)[0] == 400
        assert topology_of(ask)["status"] == "ACTIVE"
        assert "Address already in use" in refusal(WORDCOUNT, "--ui", port)


def test_beyond_loopback_it_demands_its_token():
    with dashboard("--ui-host", "0.0.0.0") as (ask, _, token):
        assert ask("/")[0] == ask("/metrics?token=wrong")[0] == 401
        assert ask(f"/?token={token}")[0] == ask("/metrics", Authorization=f"Bearer {token}")[0] == 200
