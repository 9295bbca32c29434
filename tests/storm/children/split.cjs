// Components on Storm's library for Node. The argument says which.
const storm = require("storm");

class AtOnce extends storm.BasicBolt {
  process(line, done) {
    for (const word of line.values[0].split(" ")) this.emit({ tuple: [word], anchorTupleId: line.id }, () => {});
    done();
  }
}

// The library answers each heartbeat long before this has emitted.
class Later extends AtOnce {
  process(line, done) {
    setTimeout(() => super.process(line, done), 50 + ((Number(line.id) * 37) % 200));
  }
}

// Each ack lets the next number out.
class Spout extends storm.Spout {
  due = 0;
  activate = (done) => done();
  deactivate = (done) => done();
  nextTuple(done) {
    if (this.due === 20) this.sendMsgToParent({ command: "finish" });
    if (this.due === 20 || this.due === null) return done();
    const number = this.due;
    this.due = null;
    setImmediate(() => this.emit({ tuple: [String(number)], id: String(number) }, () => done()));
  }
  ack(number, done) {
    this.due = Number(number) + 1;
    done();
  }
}

new { "at-once": AtOnce, later: Later, spout: Spout }[process.argv[2]]().run();
