# Counts the words of standard input in Python, and prints each new count. The Python needs pystorm.
name: word-count
spouts:
  - id: lines
    className: teacup.FileSpout
    constructorArgs: ["-"]
bolts:
  - id: split
    className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt
    constructorArgs: [[python3, ../python/split.py], [word]]
  - id: count
    className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt
    constructorArgs: [[python3, ../python/count.py], [word, count]]
    parallelism: 2
  - id: print
    className: teacup.FileSink
    constructorArgs: ["-"]
streams:
  - {from: lines, to: split, grouping: {type: SHUFFLE}}
  - {from: split, to: count, grouping: {type: FIELDS, args: [word]}}
  - {from: count, to: print, grouping: {type: GLOBAL}}
