#pragma once

#include <teacup/flux.hpp>

namespace teacup::flux {

/// Serves as the main() of the `teacup` command, for a program that adds classes of its own. docs/flux.md describes
/// it. Returns what teacup::run does; `explore` returns 1 if it finds a difference.
int command(int argc, const char* const* argv, const Registry& registry = Registry::standard());

}  // namespace teacup::flux
