//! Terraform that uses terraform-aws-modules/eks, read into groups.
