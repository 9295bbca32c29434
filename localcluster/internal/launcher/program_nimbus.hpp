#pragma once

#include <teacup/cluster/nimbus.hpp>

namespace teacup {

/// Points every thread's submissions at `nimbus` while it lives. Only teacup::run, which owns the process, makes
/// one.
class ProgramNimbus {
 public:
  explicit ProgramNimbus(Nimbus& nimbus);
  ProgramNimbus(const ProgramNimbus&) = delete;
  ProgramNimbus& operator=(const ProgramNimbus&) = delete;
  ~ProgramNimbus();
};

/// Redraws one line on a terminal; anywhere else, prints a line at the end of each file.
void showProgress(const std::string& file, std::uint64_t sent, std::uint64_t total);

}  // namespace teacup
