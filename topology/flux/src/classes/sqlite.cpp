#ifdef TEACUP_HAS_SQLITE
#include <teacup/connectors/sqlite.hpp>

#include "classes/standard.hpp"

namespace teacup::flux {

void addSqliteClasses(Registry& registry) {
  using connectors::SqliteSink;
  registry.add<SqliteSink>("teacup.SqliteSink")
      .constructor<std::string, std::string>()
      .method("withFields", &SqliteSink::withFields)
      .method("withKey", &SqliteSink::withKey)
      .method("withSums", &SqliteSink::withSums)
      .method("startingEmpty", &SqliteSink::startingEmpty);
}

}  // namespace teacup::flux
#endif
