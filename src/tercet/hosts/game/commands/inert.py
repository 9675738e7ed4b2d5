"""Not simulated, and skipped. Each takes any arguments, warns once, and gives 0 or ""."""

from typing import Any

from tercet.hosts.game.commands import made
from tercet.hosts.game.state import GameState

# A name that ends in `$` gives a string, and in `#` a float. `A{B,C}` is short for `AB` and `AC`.
_REASONS = {
    "the window is the desktop's to manage": """
        SetOrientationAllowed SetWindowPosition MaximizeWindow MinimizeApp RestoreApp
        Set{Immersive,Sleep,Resolution,Transition,Present}Mode SetScreenResolution
        SetIntendedDeviceSize UpdateDeviceSize SetRawMousePosition Get{Paused,Resumed}""",
    "each frame is drawn afresh and whole, in software": """
        SetVSync SetAntialiasMode SetGenerateMipmaps SetSort{Depth,Textures,TransparentDepth}
        SetSortCreated Break
        EnableClear{Color,Depth} ClearDepthBuffer Update{,2D,3D} Render{3D,ShadowMap}
        SetImage{Mask,SavePixels} IsSupportedDepthTexture
        SetSprite{Snap,UV,UVBorder,AdditionalImage,BlendModes} SetText{Transparency,CharBold}
        SetTextDefault{Min,Mag}Filter Set{Text,TextDefault,EditBox}ExtendedFontImage
        GetManagedSprite{DrawnCount,SortedCount,DrawCalls} Get{Pixels,Polygons,ShadowPolygons}Drawn
        Get{Update,Physics,Drawing,DrawingSetup}Time# GetImageMemoryUsage# GetRendererName$
        GetVerticesProcessed GetUnassignedImage{s,FileName$}""",
    "there are no shaders": """
        Load{,Sprite,FullScreen}Shader LoadShaderFromString DeleteShader GetShaderExists
        Set{Sprite,Text}Shader SetShaderConstant{,Array}ByName SetShaderErrorMode
        GetSupportedShaderVaryings""",
    "an edit box has one way of working": """
        SetCursorBlinkTime SetEditBox{CursorBlinkTime,CursorWidth,MaxLines,Scissor,InputType}
        SetEditBox{UseAlternateInput,WrapMode}""",
    "sounds play at their own speed, music loops whole, and neither is recorded or read back": """
        SetSoundInstanceRate GetSoundInstanceRate# GetSound{Min,Max}Rate#
        SetMusicLoop{Times,Count}OGG SetSoundDeviceMode {Record,Save}Sound StopSoundRecording
        IsSoundRecording CreateMemblockFromSound""",
    "a sprite has one shape, a box, a circle or a polygon": """
        SetSpriteShapeChain AddSpriteShape{Box,Circle,Polygon,Chain} ClearSpriteShapes
        GetSpriteNumShapes GetSpriteShape{NumVertices,VertexX#,VertexY#}""",
    "no tween moves a single character, or tells its time": """
        {Create,Play,Pause,Resume,Stop,Update,Clear}TweenChar AddTweenChainChar
        SetTweenChar{X,Y,Angle,Red,Green,Blue,Alpha} GetTweenChar{Exists,Playing}
        GetTween{Char,Custom,Sprite,Text}{,End}Time#""",
    "there is no noise, and there are no QR codes or zip files": """
        SetupNoise Get{Noise,Fractal}{X,XY,XYZ}# EncodeQRCode DecodeQRCode$ AddZipEntry
        {Create,Close,Extract}Zip ExtractZipASync CancelZipExtract
        GetZipExtract{Complete,Progress#}""",
    "there is no physics": """
        StepPhysics SetPhysics{Scale,Gravity,DebugOn,DebugOff,Threading,CCD,Sleeping}
        SetPhysics{MaxPolygonPoints,WallTop,WallLeft,WallRight,WallBottom}
        {Create,Delete}PhysicsForce SetPhysicsForce{Position,Power,Range}
        SetSpritePhysics{On,Off,Delete,COM,Friction,Restitution,CanRotate,Velocity,Damping}
        SetSpritePhysics{AngularVelocity,AngularDamping,IsBullet,Mass,IsSensor,Force,Torque}
        SetSpritePhysics{Impulse,AngularImpulse,Density,GravityScale,InitiallyAwake,AllowSleep}
        GetSpritePhysics{VelocityX,VelocityY,AngularVelocity,Mass,COMX,COMY,GravityScale,Inertia}#
        GetSpritePhysicsIs{Awake,Bullet} GetPhysics{IslandCount,SolveTime#}
        CalculateSpritePhysicsCOM SetSpriteCollide{Bit,Bits} DeleteJoint GetJointExists
        Create{Distance,Revolute,Prismatic,Pulley,Mouse,Line,Weld,Gear,Rope}Joint
        CreatePulleyJoint2 FinishPulleyJoint
        SetJoint{LimitOn,LimitOff,MotorOn,MotorOff,MouseTarget,MouseMaxForce,Damping}
        GetJointReaction{ForceX,ForceY,Torque}# PhysicsRayCast{,Group,Category}
        Get{,Sprite}{First,Next}Contact Get{,Sprite}Contact{WorldX#,WorldY#,SpriteID2}
        GetContactSpriteID1 GetPhysicsCollision{,X#,Y#,WorldX#,WorldY#}""",
    "there are no particles": """
        {Create,Delete,Update,Offset,Draw}Particles FixParticlesToScreen ResetParticleCount
        SetParticles{Position,Depth,Frequency,StartZone,Direction,VelocityRange,Angle,AngleRad}
        SetParticles{RotationRange,RotationRangeRad,FaceDirection,Size,Life,Max,Image,Visible}
        SetParticles{Active,Transparency,ColorInterpolation}
        GetParticles{X,Y,Frequency,DirectionX,DirectionY,Angle,AngleRad,Size,Life}#
        GetParticles{Exists,Depth,Visible,Active,MaxReached} GetParticleDrawn{Point,Quad}Count
        AddParticles{Force,ColorKeyFrame,ScaleKeyFrame} ClearParticles{Forces,Colors,Scales}""",
    "there is no touch screen and no sensor": """
        Set{Joystick,Button}ScreenPosition GetRaw{First,Next}TouchEvent SetRawTouchValue
        GetRawTouch{Count,Type,Released,Value,Time#} GetRawTouch{Start,Current,Last}{X,Y}#
        SetRawTouchMoveSensitivity GetRaw{Accel,GyroVelocity,Magnetic}{X,Y,Z}# VibrateDevice
        GetRawJoystickSlider GetRawMouse{Fourth,Fifth}{State,Pressed,Released}
        Get{Light,Magnetic,Proximity,RotationVector}SensorExists GetNFCExists
        GetRaw{LightLevel,ProximityDistance}# GetRawRotationVector{W,X,Y,Z}{,2}#
        {Start,Stop}GPSTracking GetRawGPS{Altitude,Latitude,Longitude}#
        ActivateSmartWatch GetSmartWatchState SendSmartWatchData ReceiveSmartWatchData$""",
    "there is no video, no camera and no speech": """
        {Load,Delete,Play,Pause,Stop}Video SetVideo{Dimensions,Volume,Position} PlayVideoToImage
        GetVideo{Playing,Position#,Duration#,Width#,Height#} PlayYoutubeVideo
        {Start,Stop}ScreenRecording IsScreenRecording Show{ChooseImage,ImageCapture}Screen
        Is{Choosing,Capturing}Image Get{Chosen,Captured}Image GetNumDeviceCameras
        GetDeviceCameraType SetDeviceCameraToImage TextToSpeechSetup GetTextToSpeechReady Speak
        {Is,Stop}Speaking SetSpeech{Language,LanguageByID,Rate} GetSpeechNumVoices
        GetSpeechVoice{ID,Language,Name}$""",
    "a script cannot reach the system around it": """
        OpenBrowser {Run,Terminate}App ViewFile Share{Text,Image,ImageAndText,File,SnapChatImage}
        SetSnapChatStickerSettings SetRawWritePath PrintImage GetNumProcessors
        ChooseRawFile$ SetClipboardText GetClipboardText$ GetDevice{ID,Type,Language}$
        GetDevice{DPI,Platform,NetworkType} GetApp{Name$,PackageName$,Installed,Running}
        GetSystemFontExists GetInternetState {Check,Request}Permission GetStorage{Remaining,Total}
        {Open,Close}RawFolder GetRawFolderNum{Files,Folders} GetRawFolder{File,Folder}Name$
        CountWindowsDrives GetWindowsDrive$ GetURLSchemeText$ ClearURLSchemeText
        SetSharedVariableAppGroup""",
    "there are no adverts, stores or accounts": """
        Set{AdMob,AdMobRewardAd,Chartboost,AmazonAd,Inneractive}Details SetAdMobChildRating
        Set{AdMob,AmazonAd}Testing Create{Advert,AdvertEx,FullscreenAdvert} DeleteAdvert
        RequestAdvertRefresh SetAdvert{Position,Location,LocationEx,Visible}
        {ShowFullscreenAdvert,GetFullscreenAdvertLoaded}{AdMob,Chartboost,Amazon}
        {ShowRewardAd,ResetReward,OverrideConsent}{AdMob,Chartboost} CacheRewardAdChartboost
        GetRewardAd{Loaded,Rewarded}{AdMob,Chartboost} GetRewardAdValueAdMob
        {Load,Get}ConsentStatusAdMob RequestConsentAdMob RateApp RequestAppReview
        InAppPurchase{SetKeys,SetTitle,AddProductID,Setup,Activate,Restore,ResetPurchase}
        GetInAppPurchase{Available,Available2,State,Description$,LocalPrice$,Signature$,Token$}
        GetGameCenter{Exists,LoggedIn,PlayerDisplayName$,PlayerID$} Firebase{Setup,LogEvent}
        GameCenter{Setup,Login,Logout,SubmitScore,ShowLeaderBoard,SubmitAchievement}
        GameCenterAchievements{Show,Reset} {Set,Cancel}LocalNotification
        GetLocalNotification{Exists,Time,Message$} Notification{Create,Reset}
        GetNotification{,Data$} PushNotificationSetup SetPushNotificationKeys
        GetPushNotificationToken$ SetupCloudData {Set,Delete}CloudDataVariable
        GetCloudData{Allowed,Changed,Variable$} DownloadExpansionFile SetExpansionFile{Key,Version}
        GetExpansionFile{Error,Progress#,State} Twitter{Setup,Message}
        Facebook{Setup,Login,Logout,ActivateAppTracking,InviteFriend,DownloadFriendsPhoto}
        Facebook{Show,Destroy}LikeButton FacebookPostOn{My,Friends}Wall
        FacebookGet{AccessToken,UserID,UserName}$ FacebookGetFriends{,Count,State,ID$,Name$}
        GetFacebook{LoggedIn,DownloadState,DownloadFile$}""",
}


def expanded(patterns: str) -> list[str]:
    names = []
    for pattern in patterns.split():
        head, _, rest = pattern.partition("{")
        choices, _, tail = rest.partition("}")
        joined = " ".join(head + choice + tail for choice in choices.split(","))
        names += expanded(joined) if rest else [head]
    return names


def name_and_result(written: str) -> tuple[str, type]:
    return written.rstrip("$#"), {"$": str, "#": float}.get(written[-1], int)


def _declare(written: str, reason: str) -> None:
    name, kind = name_and_result(written)

    @made(__name__, name, f"Not simulated: {reason}.", result=kind)
    def skip(game: GameState, *values: Any) -> Any:
        game.warn(f"`{name}` has no effect here: {reason}")
        return kind()


for _reason, _patterns in _REASONS.items():
    for _name in expanded(_patterns):
        _declare(_name, _reason)
