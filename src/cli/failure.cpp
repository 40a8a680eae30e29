#include "cli/failure.hpp"

#include <new>

#include "cli/commands/commands.hpp"
#include "cluster/together.hpp"
#include "support/leftovers.hpp"

namespace shardblast::cli {

int report_failure(World* world) {
  int status = kUnknownFault;
  std::string message = world != nullptr ? rank_label(*world) : "";
  try {
    throw;
  } catch (const Alarm& alarm) {
    status = alarm.status();
    message = alarm.what();
  } catch (const SharedError& error) {
    status = static_cast<int>(error.fault());
    message = error.what();
  } catch (const Error& error) {
    status = static_cast<int>(error.fault());
    message += error.what();
  } catch (const std::bad_alloc&) {
    status = static_cast<int>(Fault::kMemory);
    message += "out of memory; lower -host_memory";
  } catch (const std::exception& error) {
    message += error.what();
  }
  if (world != nullptr && !world->is_root()) world->raise_alarm(status, message);
  tell_error(status, message);
  remove_leftovers();
  if (world != nullptr) world->abort(status);
  return status;
}

}  // namespace shardblast::cli
