#pragma once

#include "services/inspection_service.hpp"
#include "windows/result_watcher.hpp"
#include "windows/window_plan.hpp"
#include "windows/windows.hpp"

// These functions put a task's windows into words, for the debugger and the test kit. `aggregates` is null for
// windows that hold tuples.
namespace teacup {

/// Returns a sentence without its subject, such as "fires the window from 0 to 5000, with 2 tuples".
std::string describeFiring(const Firing& firing, Contents* aggregates);
/// The result refers to the firing.
ResultWatcher::Result resultOf(const Firing& firing, const WindowPlan& plan, Contents* aggregates);

inline const std::vector<std::string> kColumnsOfOpenWindows = {"Key", "Start", "End", "Holds", "Waits for"};
/// `clock` is null unless the windows are on event time.
void listOpenWindows(const Windows& windows, const WindowPlan& plan, const EventClock* clock,
                     detail::PageOfRows& page);

}  // namespace teacup
