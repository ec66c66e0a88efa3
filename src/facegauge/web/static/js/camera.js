// The webcam: opening it, why that failed, and taking frames from it.

const TROUBLES = {
  insecure: [
    "The browser withholds the camera here",
    "Browsers allow a camera only over https, or on the computer that runs facegauge. " +
      "You can still take or choose photos.",
  ],
  NotAllowedError: [
    "The camera is blocked",
    "Allow it with the icon beside the address bar, then try again. Or use photos instead.",
  ],
  NotFoundError: ["No camera found", "Plug one in and try again, or use photos instead."],
  ended: ["The camera stopped", "It was unplugged or switched off. Check it, then try again."],
  other: [
    "The camera would not start",
    "Another program may be using it. Close that, then try again.",
  ],
};

let chosenDevice;

/** A title and the way out. */
export const explainTrouble = (name) => TROUBLES[name] ?? TROUBLES.other;

export const cameraIsOffered = () => Boolean(navigator.mediaDevices);

export function openCamera() {
  const which = chosenDevice ? { deviceId: { exact: chosenDevice } } : { facingMode: "user" };
  chosenDevice = undefined; // if it is gone, the next try takes any
  return navigator.mediaDevices.getUserMedia({ video: { ...which, width: 640, height: 480 } });
}

export async function listCameras() {
  const devices = await navigator.mediaDevices.enumerateDevices();
  return devices.filter((device) => device.kind === "videoinput").map((device) => device.deviceId);
}

/** Makes the camera after this track's the next to be opened. */
export async function chooseNextCamera(track) {
  const current = track.getSettings().deviceId;
  const cameras = await listCameras();
  chosenDevice = cameras[(cameras.indexOf(current) + 1) % cameras.length];
}

/** Returns a function that takes the video's present frame as a JPEG, with its `content` as text. */
export function grabberFor(video) {
  const canvas = document.createElement("canvas");
  const context = canvas.getContext("2d", { alpha: false, willReadFrequently: true });
  return () => {
    const { videoWidth: width, videoHeight: height } = video;
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    context.drawImage(video, 0, 0);
    // Not toBlob: that waits for the page to fall idle, which a playing video seldom lets it.
    const text = atob(canvas.toDataURL("image/jpeg", 0.9).split(",")[1]);
    const bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
    return { photo: new Blob([bytes], { type: "image/jpeg" }), content: text, width, height };
  };
}
