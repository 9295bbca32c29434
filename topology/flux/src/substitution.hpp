#pragma once

#include "formats/document.hpp"
#include "properties.hpp"

namespace teacup::flux {

/// Reads YAML with `${name}`, `${name[0]}` and `${ENV-NAME}`. Flux puts their values into the text. Here they go
/// into the parsed scalars, so a value that has a quote or a "#" in it cannot change the file's structure.
class Substitution {
 public:
  /// `filter` is the path of a file of properties, or "" if there is none.
  explicit Substitution(std::string filter);

  Document parse(const std::string& path);
  /// Returns the substituted values whose names say that they are secrets.
  const std::vector<std::string>& secrets() const { return secrets_; }

 private:
  std::optional<Value> rewrite(const std::string& scalar, bool isPlain, const std::vector<std::string>& names);
  std::string valueOf(const std::string& name);

  std::string filter_;
  Properties properties_;
  std::vector<std::string> secrets_;
  std::size_t substitutedBytes_ = 0;
};

}  // namespace teacup::flux
