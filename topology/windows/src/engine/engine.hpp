#pragma once

#include "engine/rows.hpp"
#include "engine/series.hpp"
#include "engine/time_ranges.hpp"
#include "windows/window_grid.hpp"

namespace teacup {

/// The window engine, which windowed bolts, joins and streams share. This class has what panes and sessions have in
/// common: the table of keys, the order of firing, the memory of windows that have fired, and checkpoints.
///
/// No window is ever closed here. An input goes into its cell whatever its time, and a window is due whenever it
/// holds something that none of its firings has had. So the last firing of a window is whole, whatever the order of
/// the inputs and the watermarks was, for as long as its cells are remembered.
class WindowEngine : public Windows {
 public:
  struct Setup {
    Owner& owner;
    /// Without these, the windows hold tuples.
    std::unique_ptr<Contents> aggregates;
    /// These ask for Firing::added and Firing::replacedResults.
    bool keepsAdded = false;
    bool keepsResults = false;
    bool hasEarlyResults = false;
    /// Windows of one end fire in the order of their keys, and not in that of their first inputs.
    bool sortsKeys = false;
    bool isKeyed = true;
  };

  void advanceTo(std::int64_t time) final;
  void fireAll() final { advanceTo(INT64_MAX); }
  void fireEarly() final;
  void forget(std::int64_t closedUpTo, std::size_t bytes) final;
  void clear() final;
  std::size_t bytes() const final;
  bool hasUnfired() const final { return dueSeries_ != 0; }
  void forEachOpen(const OpenVisitor& visit) const final;
  void forEachHeld(const std::function<void(const Tuple&)>& visit) const final { held_.forEach(visit); }
  void restore(KeyValueState& state) final;
  void save() final;

 protected:
  using Slot = Contents::Slot;
  using Entry = Series::Cells::value_type;

  explicit WindowEngine(Setup setup);

  /// Returns the end of the key's next window that has something new, or INT64_MAX.
  virtual std::int64_t nextDue(const Series& series) const = 0;
  virtual void fireWindow(Series& series, std::int64_t end) = 0;
  virtual void fireEarlyResults(Series& series) = 0;
  /// Visits the key's windows that have something new. Returns false if the visitor has ended the visit.
  virtual bool visitOpen(Series& series, const OpenVisitor& visit) const = 0;
  /// Returns the first and the last time of what cannot fire whole again once the cell is forgotten. The last is
  /// the end of the cell's last window.
  virtual std::pair<std::int64_t, std::int64_t> reachOf(const Series& series, const Entry& cell) const = 0;
  /// Returns the latest end of a window whose cells may be forgotten.
  virtual std::int64_t mayForgetUpTo(std::int64_t closedUpTo) const { return closedUpTo; }

  Position nextPosition(std::int64_t time) {
    ++nextId_;
    return {time, nextId_ - 1};
  }
  Series& seriesOf(Value key);
  const Series* findSeries(const Value& key) const;
  /// Has the series fire at that end, unless it is due earlier.
  void makeDue(Series& series, std::int64_t end);

  Entry& insertCell(Series& series, std::int64_t end, Cell cell);
  void addToCell(Series& series, Entry& cell, const Tuple& input, Position position);
  /// Takes the cell out, and leaves its slot and its held inputs to the caller.
  Cell extractCell(Series& series, Series::Cells::iterator cell);
  void noteChange(Series& series, Entry& cell);
  void noteUnsaved(Series& series);
  /// Acks the cell's inputs, and remembers it.
  void spend(Series& series, Entry& cell);
  void addToReopened(Reopened& window, const Tuple& input, Position position);
  void dropReopened(Reopened& window);

  /// Fires a window with all that those cells hold. `reopened` is null if the window fires in its turn, or early.
  void fireCells(Firing& firing, Series::Cells::iterator first, Series::Cells::iterator last,
                 const Reopened* reopened);
  /// Gives the firing its anchors, and hands it to the owner.
  void deliver(Firing& firing, Series::Cells::iterator first, Series::Cells::iterator last,
               const Reopened* reopened);
  /// Says what those cells hold, and calls no code of the user's.
  Value describeCells(Series::Cells::iterator first, Series::Cells::iterator last) const;
  /// Returns a new slot with what those cells hold. There must be at least one.
  Slot mergeCells(Series::Cells::iterator first, Series::Cells::iterator last);

  Setup setup_;
  HeldInputs held_;
  /// It is null if the windows hold aggregates.
  std::unique_ptr<Rows> rows_;
  Contents& contents_;
  TimeRanges forgotten_;
  std::int64_t nextId_ = 0;
  /// These are kept between firings only for their memory.
  std::vector<Rows::Row> rowsOfFiring_;
  std::vector<Tuple> tuplesOfFiring_;

 private:
  using Lists = std::map<std::int64_t, std::vector<Series*>>;

  void unlist(Series& series);
  void forgetCells(Series& series, std::int64_t end);
  void account(Cell& cell, std::size_t bytes);
  void gatherTuples(Firing& firing, Series::Cells::iterator first, Series::Cells::iterator last,
                    const Reopened* reopened);
  void restoreSeries(Series& series, const ValueList& saved);
  void saveSeries(Series& series);

  boost::unordered_flat_map<Value, std::unique_ptr<Series>, std::hash<Value>> series_;
  /// A series may still be listed at an end at which it is no longer due.
  Lists due_;
  std::size_t dueSeries_ = 0;
  bool firesForTheLastTime_ = false;
  /// These list the series by the ends of the last windows of their spent cells.
  Lists spent_;
  std::vector<Series*> awaitingEarlyResults_;
  std::vector<Series*> unsaved_;
  std::size_t bytes_ = 0;
  std::size_t spentBytes_ = 0;
  KeyValueState* state_ = nullptr;
  std::vector<Tuple> anchorsOfFiring_;
};

std::unique_ptr<Windows> paneWindows(WindowEngine::Setup setup, const WindowGrid& grid);
std::unique_ptr<Windows> sessionWindows(WindowEngine::Setup setup, std::int64_t gap);

}  // namespace teacup
