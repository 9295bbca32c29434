#include <teacup/config/keys.hpp>

#include "api/routes.hpp"
#include "secrets.hpp"

namespace teacup::ui {
namespace {

constexpr std::size_t kRowsOnAPage = 20;

/// Returns the sentences of the changes that the last step of a simulation has made to a task's state.
std::vector<std::string> changesOfLastStep(LocalCluster& cluster, const TopologyInfo& info, int task) {
  constexpr std::size_t kMostChanges = 1000;
  std::vector<std::string> changes;
  if (!cluster.isSimulated() || info.conf.get(keys::kExplain) != Value(true)) return changes;
  const std::uint64_t firstEvent = cluster.lastTurn(info.id).firstEvent;
  for (const TraceEvent& event :
       cluster.findEvents(info.id, {.most = kMostChanges, .kinds = {TraceEvent::Kind::StateChange}})) {
    if (event.task == task && event.number >= firstEvent) changes.push_back(event.text);
  }
  return changes;
}

/// A time goes to the page as a number, a user's value as code, and Teacup's own words as text.
Value cellView(const TopologyInfo& info, const std::string& column, const Value& key, const Value& cell) {
  constexpr std::size_t kLongestShown = 300;
  constexpr std::size_t kLongestSearched = 10'000;
  if (cell.isNull() && column != "Value") return ValueMap{{"text", "–"}};
  if (column == "Start" || column == "End" || column == "Time" || column == "Latest time")
    return ValueMap{{"time", cell}};
  if (column != "Key" && column != "Value" && column != "Holds") return ValueMap{{"text", cell}};
  const Value shown = column == "Key" ? withoutSecrets("", cell) : entryWithoutSecrets(key, cell);
  const bool countsTuples = column == "Holds" && shown.is(Value::Type::String);
  // A secret is hidden before the text is cut, so that no part of it is left.
  const Value whole = withoutSecretsOf(info, countsTuples ? shown : Value(shown.toString(kLongestSearched)));
  return ValueMap{{"code", text::shorten(std::string(whole.asString()), kLongestShown)}};
}

Value tableView(const TopologyInfo& info, const ContentsTable& table, const std::vector<std::string>& changes) {
  const auto rowView = [&](const ValueList& row) {
    ValueList cells;
    for (std::size_t i = 0; i < row.size(); ++i)
      cells.push_back(cellView(info, table.columns[i], row.front(), row[i]));
    const std::string change = text::cat(" sets ", row.front().toString(80), " to ");
    const bool hasChanged =
        table.title == "State" && std::ranges::any_of(changes, [&](const std::string& sentence) {
          return sentence.find(change) != std::string::npos;
        });
    return ValueMap{{"cells", cells}, {"changed", hasChanged}};
  };
  return ValueMap{{"title", table.title},
                  {"columns", listOf(table.columns)},
                  {"rows", listBy(table.rows, rowView)},
                  {"hasMore", table.hasMore}};
}

/// A parameter that has a table's title for its name gives the number of the page, from 0.
Value contentsView(LocalCluster& cluster, const Request& request) {
  const TopologyInfo info = cluster.getTopologyInfo(request.parameter("id"));
  const int task = wholeNumber(request.parameter("task"), "task");
  ContentsQuery query{.rowsOnAPage = kRowsOnAPage};
  for (const char* title : {"State", "Open windows", "Timers", "Event time"}) {
    query.firstRows[title] = static_cast<std::size_t>(wholeNumber(request, title, 0)) * kRowsOnAPage;
  }
  const std::vector<std::string> changes = changesOfLastStep(cluster, info, task);
  return listBy(cluster.taskContents(info.id, task, query),
                [&](const ContentsTable& table) { return tableView(info, table, changes); });
}

}  // namespace

void addContentsApi(Routes& routes, LocalCluster& cluster) {
  routes.get("/api/teacup/contents", [&](const Request& request) { return contentsView(cluster, request); });
}

}  // namespace teacup::ui
