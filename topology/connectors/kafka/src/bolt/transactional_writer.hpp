#pragma once

#include <teacup/connectors/kafka.hpp>
#include <teacup/state/two_phase_commit_bolt.hpp>

namespace teacup::connectors {

/// One task of a KafkaBolt, exactly once.
std::unique_ptr<BaseTwoPhaseCommitBolt> transactionalWriter(const KafkaBolt::Settings& settings);

}  // namespace teacup::connectors
