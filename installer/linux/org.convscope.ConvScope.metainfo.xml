<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.convscope.ConvScope</id>
  <name>ConvScope</name>
  <summary>See what a convolution does, and how fast</summary>
  <metadata_license>MIT</metadata_license>
  <project_license>MIT</project_license>
  <description>
    <p>
      Drop in photographs, filters or an ONNX model. ConvScope runs convolutions, activations and matrix products on
      the CPU and on an NVIDIA GPU, and shows the feature maps, the arithmetic behind any pixel, and checked timings
      side by side.
    </p>
    <p>It needs no GPU and no network.</p>
  </description>
  <launchable type="desktop-id">convscope.desktop</launchable>
  <provides>
    <binary>convscope</binary>
    <binary>convscope-cli</binary>
    <mediatype>application/x-convscope</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
