#include <spirv-morph/invent.h>

#include "api/access.h"
#include "invent/invent.h"

namespace spirv_morph {

Invention invent(const InventOptions& options) {
  return with_public_errors([&] {
    morph::invent::Options wanted{.seed = options.seed,
                                  .allowed = morph::invent::parse_allowed(options.allow),
                                  .instructions = options.instructions};
    if (!options.stage.empty()) wanted.stage = morph::invent::parse_stage(options.stage);
    morph::invent::Invention made = morph::invent::invent(wanted);
    const std::string name = morph::invent::invention_name(options.seed, made.stage);
    // The environment is left open, so that a variant may raise the version.
    morph::ValidatorSettings requested = made.validator;
    requested.target_env.clear();
    const Module module =
        Access::make<Module>(morph::make_original(name, std::move(made.words), made.validator), requested);
    return Invention{name, module, Access::make<Inputs>(std::move(made.inputs), module), made.features.names()};
  });
}

}  // namespace spirv_morph
