#pragma once

#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace teacup {

/// The names of a stream's values, in the order of the values. A repeated name throws UsageError.
class Fields {
 public:
  Fields() = default;
  Fields(std::initializer_list<std::string> names) : Fields(std::vector<std::string>(names)) {}
  explicit Fields(std::vector<std::string> names);

  std::size_t size() const { return names_.size(); }
  bool empty() const { return names_.empty(); }
  const std::string& operator[](std::size_t index) const { return names_[index]; }
  /// A wrong index throws an exception that is both a teacup::Exception and a std::out_of_range.
  const std::string& get(std::size_t index) const;
  auto begin() const { return names_.begin(); }
  auto end() const { return names_.end(); }
  const std::vector<std::string>& toList() const { return names_; }

  /// Returns the index of a name, if it is there.
  std::optional<std::size_t> find(std::string_view name) const {
    for (std::size_t i = 0; i < names_.size(); ++i) {
      if (names_[i] == name) return i;
    }
    return std::nullopt;
  }
  bool contains(std::string_view name) const { return find(name).has_value(); }
  /// Throws teacup::Error if there is no such field.
  std::size_t fieldIndex(std::string_view name) const;

  bool operator==(const Fields&) const = default;

 private:
  std::vector<std::string> names_;
};

/// Prints text such as "[a, b]".
std::ostream& operator<<(std::ostream& out, const Fields& fields);

}  // namespace teacup
