<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>$id</id>
  <name>Site Mirror</name>
  <summary>Keep a working offline copy of a website up to date</summary>
  <!-- AppStream requires this. It covers this file alone, not the app. -->
  <metadata_license>CC0-1.0</metadata_license>
  <description>
    <p>
      Site Mirror copies a website into a folder that opens in any browser with no network,
      and keeps that copy up to date by fetching only what has changed.
    </p>
    <p>It also shows what links where, and moves the folders of a site without breaking a link.</p>
  </description>
  <launchable type="desktop-id">site-mirror.desktop</launchable>
  <provides>
    <binary>mirror-gui</binary>
    <binary>mirror-cli</binary>
  </provides>
  <content_rating type="oars-1.1"/>
  <releases>
    <release version="$version" date="$date"/>
  </releases>
</component>
