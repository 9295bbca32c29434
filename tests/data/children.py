"""pystorm components for the tests. The argument says which."""

import sys
import threading
import time

from pystorm import BatchingBolt, Bolt, Spout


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


class Relay(Bolt):
    def process(self, tup):
        self.emit(list(tup.values))


class Slow(Bolt):
    auto_ack = False

    def process(self, tup):
        time.sleep(0.05)


class Deferring(Bolt):
    """Answers heartbeats at once, and each tuple later, from another thread."""

    auto_ack = False

    def process(self, tup):
        threading.Timer(0.1, lambda: (self.emit(list(tup.values), anchors=[tup]), self.ack(tup))).start()


class Batching(BatchingBolt):
    def process_batch(self, key, batch):
        for tup in batch:
            self.emit(list(tup.values))


class Odd(Bolt):
    def __init__(self):
        self.opened = open("/dev/stdin")
        super().__init__(input_stream=self.opened)

    def process(self, tup):
        print("all is well", file=sys.__stderr__, flush=True)
        self.send_message({"command": "log", "msg": None})
        self.send_message({"command": "dance"})
        self.report_metric("mood", "fine")
        self.send_message({"command": "emit", "tuple": tup.values, "task": 0, "need_task_ids": False})


{kind.__name__.lower(): kind for kind in [*Bolt.__subclasses__(), Batching, Three]}[sys.argv[1]]().run()
