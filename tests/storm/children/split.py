"""Components on Storm's library for Python. The argument says which."""

import sys

import storm


class Basic(storm.BasicBolt):
    def process(self, line):
        for word in line.values[0].split():
            storm.emit([word])


class Silent(storm.Bolt):
    """It never acks."""

    process = Basic.process


class Spout(storm.Spout):
    """Each ack lets the next number out."""

    due = 0

    def nextTuple(self):
        if self.due == 20:
            storm.sendMsgToParent({"command": "finish"})
        elif self.due is not None:
            storm.emit([str(self.due)], id=self.due)
            self.due = None

    def ack(self, number):
        self.due = number + 1


{"basic": Basic, "silent": Silent, "spout": Spout}[sys.argv[1]]().run()
