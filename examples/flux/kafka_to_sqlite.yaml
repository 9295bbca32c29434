# Keeps the last value of each key of a topic in a table, exactly once. --filter gives the ${} values.
name: latest
config:
  teacup.guarantee: exactly-once
  topology.state.provider: sqlite
  topology.state.provider.config: ${out.folder}/state.db
components:
  - id: source
    className: org.apache.storm.kafka.spout.KafkaSpoutConfig
    constructorArgs: ["${kafka.servers}", "${kafka.topic}"]
    properties:
      - {name: outputFields, value: [key, value]}
spouts:
  - id: kafka
    className: org.apache.storm.kafka.spout.KafkaSpout
    constructorArgs: [ref: source]
bolts:
  - id: store
    className: teacup.SqliteSink
    constructorArgs: ["${out.folder}/latest.db", latest]
    configMethods:
      - {name: withKey, args: [[key]]}
streams:
  - {from: kafka, to: store, grouping: {type: FIELDS, args: [key]}}
