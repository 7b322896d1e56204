#pragma once

#include "run/process/process.h"

namespace morph::hunt {

// A scratch folder that the next hunt on this machine removes if this one is killed.
class Workspace {
 public:
  Workspace();

  // A new folder in it.
  Path folder(const std::string& name) const;

 private:
  run::FileDescriptor lock_;
  ScratchFolder scratch_;
};

}  // namespace morph::hunt
