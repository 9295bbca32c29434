#pragma once

#include <teacup/cluster/run.hpp>
#include <teacup/errors.hpp>

#include "launcher/program_nimbus.hpp"

namespace teacup::storm {

/// Gives submissions to a function, and all else to another Nimbus if there is one.
class InterceptingNimbus final : public Nimbus {
 public:
  using Submit =
      std::function<std::string(const std::string&, const Config&, const StormTopology&, const SubmitOptions&)>;
  InterceptingNimbus(Nimbus* next, Submit submit) : next_(next), submit_(std::move(submit)) {}

  void activate(const std::string& name) override { next().activate(name); }
  void deactivate(const std::string& name) override { next().deactivate(name); }
  void rebalance(const std::string& name, const RebalanceOptions& options) override {
    next().rebalance(name, options);
  }
  ClusterInfo getClusterInfo() override { return next().getClusterInfo(); }
  TopologyInfo getTopologyInfo(const std::string& nameOrId) override { return next().getTopologyInfo(nameOrId); }

 private:
  Nimbus& next() const {
    if (next_ == nullptr)
      throw Error("here the program may only submit: it runs inside a Storm worker, or under --validate");
    return *next_;
  }
  void kill(const std::string& name, const KillOptions& options) override { next().killTopology(name, options); }
  std::string submit(const std::string& name, const Config& conf, const StormTopology& topology,
                     const SubmitOptions& options) override {
    return submit_(name, conf, topology, options);
  }

  Nimbus* next_;
  Submit submit_;
};

/// Runs the program's body, whose submissions go to `submit`.
inline void runBody(const ProgramBody& body, const std::vector<std::string>& args, Nimbus* next,
                    InterceptingNimbus::Submit submit) {
  InterceptingNimbus nimbus(next, std::move(submit));
  const ProgramNimbus current(nimbus);
  body(args);
}

}  // namespace teacup::storm
