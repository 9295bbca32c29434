#include "writer_lease.hpp"

#include <teacup/text.hpp>

#include <unistd.h>

#include <array>
#include <climits>
#include <condition_variable>
#include <csignal>
#include <random>

namespace teacup::connectors {
namespace {

constexpr std::string_view kLeaseMilliseconds = "5000";
constexpr std::chrono::milliseconds kRenewalInterval{500};

std::string leaseKeyOf(const RedisSettings& settings) { return settings.prefix + ":writer"; }

/// A holder's name is this, its process id, and a random number.
std::string nameOfMachine() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return text::cat(name.data(), " ");
}

/// This spares a job that is started again on the same machine the wait for its own lease.
bool isKnownToBeDead(const std::string& holder) {
  const std::string machine = nameOfMachine();
  if (!holder.starts_with(machine)) return false;
  const auto process = static_cast<pid_t>(std::strtol(holder.c_str() + machine.size(), nullptr, 10));
  return process > 0 && ::kill(process, 0) != 0 && errno == ESRCH;
}

}  // namespace

std::unique_ptr<WriterLease> WriterLease::tryToTake(const RedisSettings& settings, RedisConnection& connection) {
  const std::string key = leaseKeyOf(settings);
  const std::string holder = text::cat(nameOfMachine(), ::getpid(), " ", std::random_device()());
  long long leftBefore = LLONG_MAX;
  while (connection.call({"SET", key, holder, "NX", "PX", kLeaseMilliseconds})->type == REDIS_REPLY_NIL) {
    connection.call({"WATCH", key});
    if (isKnownToBeDead(std::string(RedisConnection::textOf(*connection.call({"GET", key}))))) {
      connection.call({"MULTI"});
      connection.call({"DEL", key});
      connection.call({"EXEC"});
      continue;
    }
    connection.call({"UNWATCH"});
    const long long left = connection.call({"PTTL", key})->integer;
    const bool isRenewed = left > leftBefore;
    const bool neverExpires = left == -1;
    if (isRenewed || neverExpires) return nullptr;
    leftBefore = left;
    std::this_thread::sleep_for(kRenewalInterval / 5);
  }
  return std::make_unique<WriterLease>(settings, holder);
}

WriterLease::WriterLease(RedisSettings settings, std::string holder)
    : settings_(std::move(settings)),
      holder_(std::move(holder)),
      keeper_([this](const std::stop_token& stop) { keep(stop); }) {}

bool WriterLease::isLost(RedisConnection& connection) const {
  const RedisConnection::Reply holder = connection.call({"GET", leaseKeyOf(settings_)});
  return holder->type != REDIS_REPLY_NIL && RedisConnection::textOf(*holder) != holder_;
}

void WriterLease::keep(const std::stop_token& stop) const {
  const std::string key = leaseKeyOf(settings_);
  std::mutex mutex;
  std::condition_variable_any stopped;
  std::unique_lock lock(mutex);
  std::optional<RedisConnection> connection;
  for (bool isLast = false; !isLast;) {
    stopped.wait_for(lock, stop, kRenewalInterval, [] { return false; });
    isLast = stop.stop_requested();
    try {
      if (!connection) connection.emplace(settings_);
      if (isLost(*connection)) return;
      if (isLast) {
        connection->call({"DEL", key});
      } else {
        connection->call({"SET", key, holder_, "PX", kLeaseMilliseconds});
      }
    } catch (const Error&) {  // The commits meet the same trouble, and report it.
      connection.reset();
    }
  }
}

}  // namespace teacup::connectors
