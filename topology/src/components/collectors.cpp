#include <teacup/components/collectors.hpp>

namespace teacup {

void SpoutOutputCollector::sendRun(std::string_view stream, ColumnsView columns) {
  for (std::size_t row = 0; row < columns.size(); ++row) send({stream}, columns.row(row), {});
}

void OutputCollector::sendRun(std::string_view stream, Anchors anchors, ColumnsView columns) {
  for (std::size_t row = 0; row < columns.size(); ++row) send({stream}, anchors, columns.row(row));
}

}  // namespace teacup
