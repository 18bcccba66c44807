"""Rigid bodies on Box3D. Nothing else imports the engine, and nothing reaches it unchecked."""
