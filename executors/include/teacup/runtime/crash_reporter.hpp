#pragma once

namespace teacup {

/// While one lives, a fatal signal in a component's code first prints the task and its input to standard error, and
/// then takes its course, through the handler that was there before. teacup::run has one; nothing else in Teacup
/// handles these signals. Make it before the cluster: `const teacup::CrashReporter reporter;`
class CrashReporter {
 public:
  CrashReporter();
  CrashReporter(const CrashReporter&) = delete;
  CrashReporter& operator=(const CrashReporter&) = delete;
  ~CrashReporter();
};

}  // namespace teacup
