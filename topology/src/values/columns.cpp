#include <teacup/errors.hpp>
#include <teacup/text.hpp>
#include <teacup/values/columns.hpp>

namespace teacup {

Values ColumnsView::row(std::size_t index) const {
  Values values;
  for (std::size_t field = 0; field < width(); ++field) values.push_back(column(field)[index]);
  return values;
}

void ColumnsView::throwUneven(std::size_t other) const {
  throw Error(text::cat("the columns of a run must be equally long, but one has ", text::count(size_, "value"),
                        " and another ", other));
}

}  // namespace teacup
