//! Stands in for naga-cli where only the naga crate is packaged. It takes those of its flags that a hunt uses.
use naga::back::{glsl, hlsl, msl, pipeline_constants, spv, wgsl};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Module, ShaderStage};
use std::{error::Error, fs, process::ExitCode};

const USAGE: &str = "Usage: naga [--keep-coordinate-space] [--compact] [--entry-point NAME] [--profile PROFILE]
    [--index-bounds-check-policy POLICY] [--shader-model NN] [--metal-version M.N] [--spirv-version M.N]
    INPUT [OUTPUT...]";

type Outcome<T> = Result<T, Box<dyn Error>>;

#[derive(Default)]
struct Request {
    files: Vec<String>,
    keeps_coordinates: bool,
    compacts: bool,
    entry_point: Option<String>,
    spirv_version: Option<(u8, u8)>,
    policies: BoundsCheckPolicies,
    glsl: glsl::Options,
    hlsl: hlsl::Options,
    msl: msl::Options,
}

fn version(text: &str) -> Outcome<(u8, u8)> {
    let (major, minor) = text.split_once('.').ok_or("a version is MAJOR.MINOR")?;
    Ok((major.parse()?, minor.parse()?))
}

fn parse(mut words: impl Iterator<Item = String>) -> Outcome<Request> {
    let mut request = Request::default();
    while let Some(word) = words.next() {
        let mut value = || words.next().ok_or(format!("{word} needs a value"));
        match word.as_str() {
            "--keep-coordinate-space" => request.keeps_coordinates = true,
            "--compact" => request.compacts = true,
            "--entry-point" => request.entry_point = Some(value()?),
            "--index-bounds-check-policy" => {
                let policy = match value()?.to_lowercase().as_str() {
                    "restrict" => BoundsCheckPolicy::Restrict,
                    "readzeroskipwrite" => BoundsCheckPolicy::ReadZeroSkipWrite,
                    "unchecked" => BoundsCheckPolicy::Unchecked,
                    other => return Err(format!("no such policy: {other}").into()),
                };
                (request.policies.index, request.policies.buffer, request.policies.image_load) = (policy, policy, policy);
            }
            "--profile" => {
                let profile = value()?;
                request.glsl.version = match profile.strip_prefix("core") {
                    Some(number) => glsl::Version::Desktop(number.parse()?),
                    None => glsl::Version::new_gles(profile.trim_start_matches("es").parse()?),
                };
            }
            "--shader-model" => {
                request.hlsl.shader_model = match value()?.as_str() {
                    "51" => hlsl::ShaderModel::V5_1,
                    "62" => hlsl::ShaderModel::V6_2,
                    "67" => hlsl::ShaderModel::V6_7,
                    other => return Err(format!("the stand-in lacks shader model {other}").into()),
                }
            }
            "--metal-version" => request.msl.lang_version = version(&value()?)?,
            "--spirv-version" => request.spirv_version = Some(version(&value()?)?),
            flag if flag.starts_with('-') => return Err(format!("the stand-in lacks {flag}").into()),
            _ => request.files.push(word),
        }
    }
    Ok(request)
}

fn read(path: &str, request: &Request) -> Outcome<Module> {
    if path.ends_with(".wgsl") {
        let text = fs::read_to_string(path)?;
        return naga::front::wgsl::parse_str(&text)
            .map_err(|error| format!("Could not parse WGSL:\n{}", error.emit_to_string_with_path(&text, path)).into());
    }
    let options = naga::front::spv::Options {
        adjust_coordinate_space: !request.keeps_coordinates,
        strict_capabilities: false,
        ..Default::default()
    };
    Ok(naga::front::spv::parse_u8_slice(&fs::read(path)?, &options)?)
}

fn validate(module: &Module) -> Outcome<ModuleInfo> {
    Ok(Validator::new(ValidationFlags::all(), Capabilities::all())
        .subgroup_stages(naga::valid::ShaderStages::all())
        .subgroup_operations(naga::valid::SubgroupOperationSet::all())
        .validate(module)?)
}

fn translate(module: &Module, info: &ModuleInfo, language: &str, request: &Request) -> Outcome<Vec<u8>> {
    if language == "wgsl" {
        return Ok(wgsl::write_string(module, info, wgsl::WriterFlags::empty())?.into());
    }
    let (module, info) = pipeline_constants::process_overrides(module, info, None, &Default::default())?;
    let mut text = String::new();
    let shader_stage = match language {
        "vert" => ShaderStage::Vertex,
        "frag" => ShaderStage::Fragment,
        "comp" => ShaderStage::Compute,
        "spv" => {
            let mut options = spv::Options { bounds_check_policies: request.policies, ..Default::default() };
            options.flags.set(spv::WriterFlags::ADJUST_COORDINATE_SPACE, !request.keeps_coordinates);
            options.lang_version = request.spirv_version.unwrap_or(options.lang_version);
            options.flags.remove(spv::WriterFlags::DEBUG);
            return Ok(spv::write_vec(&module, &info, &options, None)?.iter().flat_map(|w| w.to_le_bytes()).collect());
        }
        "metal" => {
            let options = msl::Options { bounds_check_policies: request.policies, ..request.msl.clone() };
            return Ok(msl::write_string(&module, &info, &options, &Default::default())?.0.into());
        }
        "hlsl" => {
            hlsl::Writer::new(&mut text, &request.hlsl, &Default::default()).write(&module, &info, None)?;
            return Ok(text.into());
        }
        other => return Err(format!("the stand-in does not write .{other}").into()),
    };
    let entry_point = request.entry_point.clone().unwrap_or("main".into());
    let pipeline = glsl::PipelineOptions { shader_stage, entry_point, multiview: None };
    let mut options = request.glsl.clone();
    options.writer_flags.set(glsl::WriterFlags::ADJUST_COORDINATE_SPACE, !request.keeps_coordinates);
    glsl::Writer::new(&mut text, &module, &info, &options, &pipeline, request.policies)?.write()?;
    Ok(text.into())
}

fn run() -> Outcome<()> {
    if std::env::args().any(|word| word == "--version") {
        println!("{} (spirv-morph's stand-in for naga-cli)", env!("NAGA_VERSION"));
        return Ok(());
    }
    if std::env::args().any(|word| word == "--help") {
        println!("{USAGE}");
        return Ok(());
    }
    let request = parse(std::env::args().skip(1))?;
    let (input, outputs) = request.files.split_first().ok_or(USAGE)?;
    let mut module = read(input, &request)?;
    let mut info = validate(&module)?;
    if request.compacts {
        naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
        info = validate(&module)?;
    }
    for output in outputs {
        fs::write(output, translate(&module, &info, output.rsplit('.').next().unwrap_or(""), &request)?)?;
    }
    Ok(())
}

fn main() -> ExitCode {
    let Err(error) = run() else { return ExitCode::SUCCESS };
    let causes: Vec<String> = std::iter::successors(Some(&*error), |&e| e.source()).map(|e| e.to_string()).collect();
    eprintln!("{}", causes[0].clone() + if causes.len() > 1 { ": " } else { "" });
    causes[1..].iter().for_each(|cause| eprintln!("\t{cause}"));
    ExitCode::FAILURE
}
