"""pystorm components for the tests. The argument says which."""

import sys

from pystorm import Bolt, Spout


class Double(Bolt):
    def initialize(self, storm_conf, context):
        self.factor = storm_conf["factor"]
        self.fields = context["source->stream->fields"]["spout"]["default"]

    def process(self, tup):
        n = tup.values.n
        if n == 2:
            self.fail(tup)
            return
        tasks = self.emit([n * self.factor], need_task_ids=True)
        self.emit([tasks, self.fields], stream="side")
        self.log("got one")
        self.report_metric("seen", 1)


class Three(Spout):
    def initialize(self, storm_conf, context):
        self.due = [0, 1, 2]

    def next_tuple(self):
        if self.due:
            n = self.due.pop(0)
            self.emit([n], tup_id=n)
        else:
            self.send_message({"command": "finish"})

    def fail(self, tup_id):
        self.due.append(tup_id + 10)


class Raise(Bolt):
    def process(self, tup):
        raise ValueError("no such luck")


{"double": Double, "three": Three, "raise": Raise}[sys.argv[1]]().run()
