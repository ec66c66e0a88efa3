// A camera for any browser: `fakeCamera.show(address)` sets its picture, at once.

(() => {
  if (!navigator.mediaDevices) return; // the blank page before ours
  const canvas = Object.assign(document.createElement("canvas"), { width: 640, height: 480 });
  const context = canvas.getContext("2d");
  let picture = null;
  window.fakeCamera = {
    frozen: false,
    muted: false,
    async show(address) {
      const image = Object.assign(new Image(), { src: address });
      await image.decode();
      picture = image;
    },
  };
  setInterval(() => picture && !fakeCamera.frozen && context.drawImage(picture, 0, 0), 125);
  MediaDevices.prototype.getUserMedia = async () => {
    const stream = canvas.captureStream();
    [fakeCamera.track] = stream.getVideoTracks();
    Object.defineProperty(fakeCamera.track, "muted", { get: () => fakeCamera.muted });
    return stream;
  };
})();
