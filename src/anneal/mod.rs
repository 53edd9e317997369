//! Samplers and embeddings for binary quadratic models.
