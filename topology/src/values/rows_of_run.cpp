#include "values/rows_of_run.hpp"

namespace teacup {

Values valuesOfRow(const Tuple& run, std::size_t row) {
  Values values;
  for (std::size_t field = 0; field < run.getFields().size(); ++field) {
    values.push_back(run.data().column(field)[row]);
  }
  return values;
}

std::uint64_t traceIdOfRow(const Tuple& run, std::size_t row) {
  if (row == 0 || run.data().id == 0) return run.data().id;
  return static_cast<std::uint64_t>(run.data().column(run.getFields().size())[row].asLong());
}

Tuple tupleOfRow(const Tuple& run, std::size_t row) {
  const detail::TupleData& whole = run.data();
  if (whole.rows == 1) return run;
  Tuple tuple(new detail::TupleData);
  detail::TupleData& part = tuple.data();
  part.sourceTask = whole.sourceTask;
  part.origin = whole.origin;
  part.owner = whole.owner;
  part.answer = whole.answer;
  part.treeCount = whole.treeCount;
  part.firstTree = whole.firstTree;
  part.allTrees = whole.allTrees;
  part.provenance = whole.provenance;
  part.id = traceIdOfRow(run, row);
  part.values = valuesOfRow(run, row);
  return tuple;
}

}  // namespace teacup
