#!/usr/bin/env bash
# clips.sh DIR: fills DIR with the clips that tests and the demo find under $GPUBRIDGE_CLIPS.
# They come from a recording in Debian's forensics-samples-files.
set -euo pipefail

phone=/usr/share/forensics-samples/original-files/movie1/VID_20191220_170832.mp4
cd "$1"

if [[ ! -f $phone ]] || ! command -v ffmpeg >/dev/null; then
  echo "No ffmpeg or no forensics-samples-files: tests on real clips will be skipped."
  exit
fi

# clip NAME FFMPEG-OPTION...
clip() {
  ffmpeg -nostdin -v error -i "$phone" -an -frames:v 30 "${@:2}" "$1"
}

echo "==> Making test clips"
cp "$phone" recording.mp4
clip h264-360p.mp4 -s 640x360 -c:v libx264 -preset veryfast -bf 3
clip h264-720p.mp4 -s 1280x720 -c:v libx264 -preset veryfast -bf 3 -crf 30
clip h264-1080p.mp4 -c:v libx264 -preset veryfast -bf 3 -crf 26
clip h265-10bit.mp4 -s 1280x720 -c:v libx265 -preset ultrafast -pix_fmt yuv420p10le \
  -x265-params log-level=error
