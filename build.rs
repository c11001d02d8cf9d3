fn main() {
    // `include_dir` cannot tell Cargo that it read these folders.
    println!("cargo::rerun-if-changed=lessons");
    println!("cargo::rerun-if-changed=shaders");
}
