#pragma once

#include <teacup/connectors/file.hpp>
#include <teacup/teacup.hpp>
#include <teacup/windows/aggregate_bolt.hpp>

using namespace teacup;
using namespace std::chrono_literals;

/// Adds up what each account has paid in each hour.
inline StormTopology hourly() {
  AggregateBolt sum = AggregateBolt().sum("cents", "paid");
  sum.withTumblingWindow(1h).withKeyFields({"account"}).withTimestampField("time");

  TopologyBuilder builder;
  builder.conf().put("teacup.guarantee", "exactly-once");
  builder.setSpout(
      "payments", connectors::FileSpout::csv("payments.csv", {"account", "time", "cents"}).withIntegers({"cents"}));
  builder.setBolt("sum", sum).fieldsGrouping("payments", {"account"});
  builder.setBolt("file", connectors::FileSink("hourly.csv")).globalGrouping("sum");
  return builder.createTopology();
}
