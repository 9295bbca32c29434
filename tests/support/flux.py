"""Flux files for the tests. JSON is YAML too."""

import json

SHELL_BOLT = "org.apache.storm.flux.wrappers.bolts.FluxShellBolt"
SHELL_SPOUT = "org.apache.storm.flux.wrappers.spouts.FluxShellSpout"
KAFKA = "org.apache.storm.kafka."


def made(class_name, *arguments, parallelism=None, **methods):
    """Each further keyword is a config method, with its list of arguments."""
    calls = [{"name": name, "args": given} for name, given in methods.items()]
    described = {"className": class_name, "constructorArgs": arguments, "configMethods": calls}
    return described | ({"parallelism": parallelism} if parallelism else {})


def write_flux(path, *rows, config=None, components=None, grouping=None):
    """Each row is a spout and the bolts that follow it, by their ids."""
    topology = {"config": config or {}, "spouts": [], "bolts": [], "streams": []}
    topology["components"] = [{"id": name} | one for name, one in (components or {}).items()]
    for row in rows:
        ids = list(row)
        for name in ids:
            topology["spouts" if name == ids[0] else "bolts"].append({"id": name} | row[name])
        for source, target in zip(ids, ids[1:], strict=False):
            topology["streams"].append({"from": source, "to": target, "grouping": grouping or {"type": "SHUFFLE"}})
    path.write_text(json.dumps(topology, indent=1))
    return path
