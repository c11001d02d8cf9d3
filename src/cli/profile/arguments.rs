//! The options of `hwtutor profile`, and the one or two versions of a kernel that they describe.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::cli::launching::LaunchOptions;
use crate::kernel::{Block, Language, parse_block, parse_extent};

const FILE_HELP: &str =
    "The source: CUDA C in a .cu file, and otherwise WGSL, or what --language says";

#[derive(Args)]
#[command(mut_arg("cores", |cores| cores.hide(true)))]
#[command(mut_arg("file", |file| file.help(FILE_HELP)))]
pub struct Arguments {
    #[command(flatten)]
    pub launch: LaunchOptions,
    /// The GPU, such as a100, rtx4090 or t4 [default: the one chosen in the tutor, or h100]
    #[arg(long, value_name = "ID")]
    pub chip: Option<String>,
    /// Set another version beside it, with the same launch
    #[arg(long, value_name = "OTHER_FILE")]
    pub against: Option<PathBuf>,
    /// The other version's kernel; without --against, it is in the same file
    #[arg(long, value_name = "NAME")]
    against_entry: Option<String>,
    /// The other version's workgroups, or blocks
    #[arg(long, alias = "against-grid", value_name = "X[,Y[,Z]]", value_parser = parse_extent)]
    against_groups: Option<[u32; 3]>,
    /// CUDA: the threads of one of the other version's blocks
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = parse_block)]
    against_block: Option<Block>,
    /// CUDA: the size of the other version's `extern __shared__` array
    #[arg(long, value_name = "BYTES")]
    against_shared: Option<u32>,
}

impl Arguments {
    /// The options for FILE, and then for the other version if there is one.
    pub fn versions(&self, asked: Option<Language>) -> Result<Vec<LaunchOptions>> {
        let is_compared = self.against.is_some()
            || self.against_entry.is_some()
            || self.against_groups.is_some()
            || self.against_block.is_some()
            || self.against_shared.is_some();
        if !is_compared {
            return Ok(vec![self.launch.clone()]);
        }
        let (mut first, mut other) = (self.launch.clone(), self.launch.clone());
        other.file = self.against.clone().unwrap_or(other.file);
        let (own, others) = (first.named_language(asked), other.named_language(asked));
        if others == Language::Wgsl && self.against_block.is_some() {
            return Err(other.not_for_wgsl("--against-block", LaunchOptions::INSTEAD_OF_BLOCK));
        }
        if others == Language::Wgsl && self.against_shared.is_some() {
            return Err(other.not_for_wgsl("--against-shared", LaunchOptions::INSTEAD_OF_SHARED));
        }
        if own != others {
            first.keep_only_for(own);
            other.keep_only_for(others);
        }
        other.entry = self.against_entry.clone().or(other.entry);
        other.groups = self.against_groups.or(other.groups);
        other.block = self.against_block.clone().or(other.block);
        other.shared = self.against_shared.or(other.shared);
        Ok(vec![first, other])
    }

    /// Whether the other version has its entry only from `--entry`, which may not suit its file.
    pub fn lends_entry(&self) -> bool {
        self.against.is_some() && self.against_entry.is_none()
    }
}
