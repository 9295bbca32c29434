#pragma once

#include <teacup/components/component.hpp>

namespace teacup::connectors {

/// Writes each input as a row of a table, whose columns are named as the fields. It makes the file and the table if
/// they are missing. A list or a map is stored as JSON.
class SqliteSink : public IComponent {
 public:
  /// What its setters have set.
  struct Settings {
    ///@{
    /// Each as the constructor or its setter describes it.
    std::string path, table;
    Fields fields = {}, key = {}, sums = {};
    bool startsEmpty = false;
    ///@}
  };

  /// The file must not be that of the topology's state.
  SqliteSink(std::string path, std::string table);

  /// Writes these, in place of all of its inputs' fields.
  SqliteSink& withFields(Fields fields);
  /// A row replaces the one that has the same values in these columns. Subscribe with a fields grouping by them.
  SqliteSink& withKey(Fields key);
  /// With a key: in these columns the new value is added to the old one, as a window's further firing needs.
  SqliteSink& withSums(Fields sums);
  /// Exactly once: a job that starts without a checkpoint empties the table first.
  SqliteSink& startingEmpty();

  /// All of that.
  const Settings& settings() const { return settings_; }

 private:
  Settings settings_;
};

/// How the builder makes a rich bolt of it.
std::unique_ptr<IRichBolt> adapt(std::unique_ptr<SqliteSink> sink);

}  // namespace teacup::connectors
