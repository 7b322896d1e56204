#include "hunt/shaders/sources.h"

#include "base/error.h"
#include "hunt/hunt_fixture.h"
#include "spirv/module_file.h"

namespace morph::test {
namespace {

class Sources : public Hunt {
 protected:
  // Fossilize's own recorder wrote these two, from the bundled modules that the first test names.
  static Path archive(const char* name) { return source_folder() / "tests/hunt/shaders" / name; }

  Path file(const std::string& name, const std::string& content) const {
    write_file(scratch.path() / name, content);
    return scratch.path() / name;
  }

  static std::vector<Words> modules_in(const Path& place) {
    std::vector<Words> modules;
    for (const hunt::ShaderSource& source : hunt::shader_sources({place}))
      modules.push_back(hunt::read_source(source, {}).words);
    return modules;
  }

  static std::string error_of(const Path& place) {
    try {
      modules_in(place);
    } catch (const Error& error) {
      return error.what();
    }
    return "";
  }
};

TEST_F(Sources, AnArchiveGivesTheModulesThatWentIn) {
  const Words first = read_module_file(shader("run_length.ssa.comp.spv"));
  const Words second = read_module_file(shader("shared_scan.ssa.comp.spv"));
  EXPECT_EQ(modules_in(archive("deflated.foz")), (std::vector{first, second}));
  EXPECT_EQ(modules_in(archive("plain.foz")), std::vector<Words>{first});
  const auto run = hunt("command=cp {in} {out}", 4, {archive("deflated.foz")});
  EXPECT_EQ(run.exit_status, 0) << run.err;
  EXPECT_EQ(results().tallies.variants(), 4U);
}

TEST_F(Sources, ADamagedArchiveIsNamedAndACutOneKeepsTheRest) {
  const std::string bytes = read_file(archive("deflated.foz"), kMaxTextBytes);
  const uint64_t last = hunt::archived_modules(archive("deflated.foz")).back().offset;
  EXPECT_EQ(modules_in(file("cut.foz", bytes.substr(0, last + 100))).size(), 1U);
  std::string flipped = bytes;
  flipped[last + 100] ^= 1;
  EXPECT_TRUE(contains(error_of(file("flipped.foz", flipped)), "its checksum is wrong"));
  std::string newer = bytes;
  newer[15] = 7;
  EXPECT_TRUE(contains(error_of(file("newer.foz", newer)), "newer.foz: version 7"));
  EXPECT_TRUE(contains(error_of(file("empty.foz", bytes.substr(0, 16))), "holds a shader module"));
  EXPECT_TRUE(contains(error_of(file("text.foz", "some text that is long enough")), "not a Fossilize archive"));
}

TEST_F(Sources, GlslOfEveryStageAndHlslCompile) {
  const Path mesh = file("a.mesh",
                         "#version 460\n#extension GL_EXT_mesh_shader : require\n"
                         "layout(points, max_vertices = 1, max_primitives = 1) out;\n"
                         "void main() { SetMeshOutputsEXT(0, 0); }\n");
  const Path miss = file("a.rmiss.glsl", "#version 460\n#extension GL_EXT_ray_tracing : require\nvoid main() {}\n");
  const Path hlsl = file("a.frag.hlsl",
                         "\xef\xbb\xbf"
                         "float4 main() : SV_Target { return 1; }\r\n");
  for (const Path& path : {mesh, miss, hlsl}) EXPECT_EQ(error_of(path), "");
  file("included.glsl", "int one() { return 1; }\n");
  EXPECT_EQ(modules_in(scratch.path()).size(), 3U);
}

TEST_F(Sources, SlangGoesThroughItsCompilerWhichIsNamedIfMissing) {
  const Path source = file("a.slang", "[shader(\"compute\")] void main() {}\n");
  const Arguments arguments = hunting("command=cp {in} {out}", 1, {source});
  Arguments argv = {program()};
  argv.insert(argv.end(), arguments.begin(), arguments.end());
  EXPECT_TRUE(
      contains(run::run_process(argv, {}, {{"PATH", scratch.path()}}).err, "a.slang: Slang needs slangc on PATH"));
  script("slangc", fmt::format("for last; do :; done; /bin/cp '{}' \"$last\"", shader()));
  const auto run = run::run_process(argv, {}, {{"PATH", scratch.path().string() + ":/usr/bin:/bin"}});
  EXPECT_EQ(run.exit_status, 0) << run.err;
}

}  // namespace
}  // namespace morph::test
