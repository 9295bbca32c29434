#pragma once

#include <teacup/connectors/kafka.hpp>

#include "state/staged_sink.hpp"

namespace teacup::connectors {

/// Makes one task of a KafkaBolt that runs exactly once.
std::unique_ptr<StagedSink> transactionalWriter(const KafkaBolt::Settings& settings);

}  // namespace teacup::connectors
