// Makes variants of a shader until one trips a pretend compiler, shrinks it, and checks it in the interpreter.

#include <spirv-morph/morph.h>

#include <iostream>

namespace morph = spirv_morph;

// Put your own compiler here. This one fails on any OpCopyObject.
static bool compiler_fails(const morph::Words& module) {
  constexpr uint32_t kOpCopyObject = 83;
  for (size_t at = 5; at < module.size(); at += module[at] >> 16) {
    if ((module[at] & 0xffff) == kOpCopyObject) return true;
  }
  return false;
}

static void report(const morph::Module& original, const morph::Variant& variant) {
  for (size_t step = 0; step < variant.log.size(); ++step) std::cout << "  " << variant.log.sentence(step) << "\n";
  // The log's bytes are all that is needed to make the variant again.
  const morph::Variant again = morph::replay(original, morph::Log::from_bytes(variant.log.to_bytes()));
  const morph::Comparison comparison = morph::compare(original, again.module, morph::Inputs::made_up(original));
  const bool same = comparison.verdict == morph::Comparison::Verdict::Same;
  std::cout << "In the interpreter: " << (same ? "the same result" : comparison.detail) << "\n";
}

int main(int argc, char** argv) try {
  if (argc != 2) throw morph::Error("usage: example SHADER.spv");
  const auto original = morph::Module::from_file(argv[1]);
  morph::GenerateOptions options;
  for (options.seed = 0; options.seed < 100; ++options.seed) {
    const morph::Variant variant = morph::generate(original, options);
    const morph::ShrinkResult shrunk = morph::shrink(original, variant.log, compiler_fails);
    if (!shrunk.best) continue;
    std::cout << "Shrunk " << variant.log.size() << " steps to " << shrunk.best->log.size() << ":\n";
    report(original, *shrunk.best);
    return 0;
  }
  std::cout << "The compiler never failed.\n";
  return 0;
} catch (const morph::Error& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
