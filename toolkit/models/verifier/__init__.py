"""The verifier, which judges from a sentence's words whether it really asks for its top intent."""
