//! Reads AMD code objects and assembly into isascope's model.
