"""What the TensorRT back end is made of: the device, the warp kernel, plans and the runner."""
