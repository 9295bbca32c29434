#include <teacup/errors.hpp>
#include <teacup/text.hpp>
#include <teacup/values/fields.hpp>

#include <set>

namespace teacup {

Fields::Fields(std::vector<std::string> names) : names_(std::move(names)) {
  std::set<std::string_view> seen;
  for (const std::string& name : names_) {
    if (!seen.insert(name).second) {
      throw UsageError(text::cat("duplicate field ", text::quote(name), " in ", text::list(names_)));
    }
  }
}

std::size_t Fields::fieldIndex(std::string_view name) const {
  if (const auto index = find(name)) return *index;
  throw Error(
      text::cat("no field ", text::quote(name), " in ", text::list(names_), text::didYouMean(name, names_)));
}

const std::string& Fields::get(std::size_t index) const {
  struct NoSuchField : std::out_of_range, Exception {
    using std::out_of_range::out_of_range;
    const char* what() const noexcept override { return std::out_of_range::what(); }
  };
  if (index >= size()) throw NoSuchField(text::cat("there is no field ", index, " in ", text::list(names_)));
  return names_[index];
}

}  // namespace teacup
