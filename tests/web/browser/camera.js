// A camera for any browser: `fakeCamera.show(address)` sets its picture, at once.

(() => {
  if (!navigator.mediaDevices) return; // the blank page before ours
  const canvas = Object.assign(document.createElement("canvas"), { width: 640, height: 480 });
  const context = canvas.getContext("2d");
  let [picture, frames] = [null, 0];
  window.fakeCamera = {
    state: "still", // or "noisy", when every picture differs, or "silent", when none is sent
    async show(address) {
      const image = Object.assign(new Image(), { src: address });
      await image.decode();
      picture = image;
    },
  };
  setInterval(() => {
    if (!picture || fakeCamera.state === "silent") return;
    context.drawImage(picture, 0, 0);
    if (fakeCamera.state === "noisy") context.fillRect(frames++ % 640, 0, 2, 2);
  }, 125);
  MediaDevices.prototype.getUserMedia = async () => {
    const stream = canvas.captureStream();
    [fakeCamera.track] = stream.getVideoTracks();
    return stream;
  };
})();
