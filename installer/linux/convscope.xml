<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-convscope">
    <comment>ConvScope experiment</comment>
    <sub-class-of type="application/zip"/>
    <icon name="convscope"/>
    <glob pattern="*.convscope"/>
  </mime-type>
</mime-info>
