"""Pages for travellers, officers and technicians. They reach a lane through gRPC alone."""
