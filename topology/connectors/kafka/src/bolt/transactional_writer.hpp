#pragma once

#include <teacup/connectors/kafka.hpp>
#include <teacup/state/two_phase_commit_bolt.hpp>

namespace teacup::connectors {

/// Makes one task of a KafkaBolt that runs exactly once.
std::unique_ptr<BaseTwoPhaseCommitBolt> transactionalWriter(const KafkaBolt::Settings& settings);

}  // namespace teacup::connectors
