#pragma once

#include <teacup/components/component.hpp>

// What drives a topology's checkpoints, under each guarantee. Each is always finished.
namespace teacup {

std::unique_ptr<IRichSpout> atLeastOnceCoordinator();
std::unique_ptr<IRichSpout> exactlyOnceCoordinator();

}  // namespace teacup
