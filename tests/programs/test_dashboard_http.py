import http.client
import json
import re
import socket
from contextlib import contextmanager

from programs import SUBJECT, WORDCOUNT, eventually, refusal, running


@contextmanager
def dashboard(*flags):
    with running(SUBJECT, "slow", "--ui", "0", *flags) as process:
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
