<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/gst-gpubridge">
    <file>to-rgb.comp</file>
    <file>from-rgb.comp</file>
  </gresource>
</gresources>
