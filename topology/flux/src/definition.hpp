#pragma once

#include <deque>
#include <filesystem>

#include "substitution.hpp"

namespace teacup::flux {

/// A Flux file with all that it includes, merged but not yet built.
class Definition {
 public:
  /// The ids are in the order of the files.
  struct Section {
    std::vector<std::string> ids;
    std::map<std::string, DocumentNode> nodes;
  };

  Definition(const std::string& path, Substitution& substitution);
  Definition(const Definition&) = delete;
  Definition& operator=(const Definition&) = delete;

  DocumentNode root() const { return DocumentNode(documents_.front()); }

  std::optional<DocumentNode> name;
  std::optional<DocumentNode> topologySource;
  std::map<std::string, DocumentNode> config;
  Section components;
  Section spouts;
  Section bolts;
  Section workerHooks;
  std::vector<DocumentNode> streams;

 private:
  void add(const std::filesystem::path& path, bool overrides);
  void include(const DocumentNode& entry, const std::filesystem::path& from, bool mayOverride);
  static void merge(const DocumentNode& list, Section& to, bool overrides);

  Substitution& substitution_;
  std::deque<Document> documents_;  // The nodes point into them.
  std::vector<std::filesystem::path> including_;
};

void warn(const std::string& warning);

}  // namespace teacup::flux
