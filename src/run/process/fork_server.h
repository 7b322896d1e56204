#pragma once

#include <list>
#include <memory>

#include "run/process/process.h"

namespace morph::run {

// A library from the data folder, for other programs to load.
class Preload {
 public:
  explicit Preload(const std::string& name);
  // Does nothing if the library is not installed.
  void add_to(Environment& environment) const;

 private:
  FileDescriptor file_;
};

// Saves a program's start when one command is run on many inputs. The program is stopped as it opens its input, and
// from there a copy of it goes on for each run. It must not have started a thread or opened its output by then. A
// program that never stops there, such as a script, is started anew for each run.
class ForkServers {
 public:
  ForkServers();
  ~ForkServers();

  // As run_process, for a command that reads `input`.
  ProcessResult run(const std::vector<std::string>& argv, const Path& input, const ProcessLimits& limits,
                    const Environment& environment = {});

 private:
  struct Server;

  Preload library_{"fork-server.so"};
  // The one that was used last comes first.
  std::list<std::unique_ptr<Server>> servers_;
};

}  // namespace morph::run
